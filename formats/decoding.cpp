#include "formats/decoding.h"

#include <fmt/core.h>

#include <numeric>

#include "common/utf8.h"

namespace freshet {
namespace {

/// A message may quote a whole value.
constexpr size_t kMaxMessageCharacters = 400;

}  // namespace

std::string reason_of(const Error& error, std::string_view place) {
  std::string reason(first_characters(error.message, kMaxMessageCharacters));
  if (reason.size() < error.message.size()) reason += "...";
  if (!place.empty()) reason += fmt::format(" ({})", place);
  return error.hint.empty() ? reason : fmt::format("{}. {}", reason, error.hint);
}

Schema with_missing_flags(Schema fields, size_t count) {
  fields.resize(fields.size() + count, {.type = TypeId::Bool});
  return fields;
}

void copy_datum(const Column& from, size_t from_row, const Column& to, size_t to_row) {
  const size_t width = to.type.width();
  to.nulls[to_row] = from.nulls[from_row];
  std::memcpy(to.as<char>() + to_row * width, from.as<char>() + from_row * width, width);
}

Batch concatenate(const Schema& fields, std::span<const Batch> parts, Arena& arena) {
  if (parts.size() == 1) return parts.front();
  size_t rows = 0;
  for (const Batch& part : parts) rows += part.size;
  Batch whole = Batch::allocate(fields, rows, arena);
  for (size_t i = 0; i < fields.size(); ++i) {
    const size_t width = fields[i].type.width();
    size_t row = 0;
    for (const Batch& part : parts) {
      std::memcpy(whole.columns[i].as<char>() + row * width, part.columns[i].values, part.size * width);
      std::memcpy(whole.columns[i].nulls + row, part.columns[i].nulls, part.size);
      row += part.size;
    }
  }
  return whole;
}

DecodedSubset::DecodedSubset(RecordDecoder& decoder, std::span<const std::optional<std::string_view>> records,
                             Arena& arena)
    : first_rows_(records.size() + 1) {
  std::vector<std::string_view> present;
  std::vector<uint32_t> positions;
  for (uint32_t i = 0; i < records.size(); ++i) {
    if (!records[i]) continue;
    present.push_back(*records[i]);
    positions.push_back(i);
  }
  decoded_ = decoder.decode(present, arena);
  for (Rejection& rejection : decoded_.rejected) rejection.index = positions[rejection.index];
  for (const uint32_t record : decoded_.record_of) ++first_rows_[positions[record] + 1];
  std::partial_sum(first_rows_.begin(), first_rows_.end(), first_rows_.begin());
}

const std::string* DecodedSubset::reason(size_t record) const {
  const auto found = std::ranges::lower_bound(decoded_.rejected, record, {}, &Rejection::index);
  return found != decoded_.rejected.end() && found->index == record ? &found->reason : nullptr;
}

}  // namespace freshet
