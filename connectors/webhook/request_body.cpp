#include "connectors/webhook/request_body.h"

#include <fmt/core.h>

#include <utility>

namespace freshet {
namespace {

std::string_view text_before_row(ChangeKind kind) {
  switch (kind) {
    case ChangeKind::Insert:
      return R"({"op":"insert","after":)";
    case ChangeKind::Delete:
      return R"({"op":"delete","before":)";
    case ChangeKind::Before:
      return R"({"op":"update","before":)";
    case ChangeKind::After:
      return R"("after":)";
  }
  __builtin_unreachable();
}

}  // namespace

void RequestBody::begin(uint64_t position) {
  position_ = position;
  text_.clear();
}

void RequestBody::add(const OutgoingRows& changes) {
  for (size_t row = 0; row < changes.rows.size; ++row) {
    if (text_.empty()) {
      append_preamble(changes.epochs[row], changes.times[row]);
    } else {
      text_ += ',';
    }
    text_ += text_before_row(changes.kinds[row]);
    writer_.append_row(text_, changes.rows, row);
    if (changes.kinds[row] != ChangeKind::Before) text_ += '}';
  }
}

std::string RequestBody::finish() {
  if (!text_.empty()) text_ += "]}";
  return std::exchange(text_, {});
}

void RequestBody::append_preamble(int64_t epoch, int64_t time) {
  text_ = fmt::format(R"({{"position":{},"epoch":{},"time":)", position_, epoch);
  append_json_value(text_, TypeId::TimestampTz, &time);
  text_ += R"(,"changes":[)";
}

}  // namespace freshet
