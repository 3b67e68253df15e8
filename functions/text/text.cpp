#include "functions/text.h"

#include <algorithm>

#include "common/memory_meter.h"
#include "functions/failures.h"
#include "functions/text/occurrences.h"

namespace freshet::functions {

Result<char*> allocate_text(CallContext& context, size_t size) {
  if (size > String::kMaxSize) return out_of_range(context, TypeId::Text);
  try {
    MemoryMeter::check(size);
    return context.arena->allocate(size);
  } catch (...) {
    return context.fail(current_error());
  }
}

Result<std::string_view> copy_text(CallContext& context, std::string_view text) {
  return concatenate(context, text, {});
}

Result<std::string_view> concatenate(CallContext& context, std::string_view a, std::string_view b) {
  const auto [room, outcome] = allocate_text(context, a.size() + b.size());
  if (outcome == Outcome::Failed) return outcome;
  return std::string_view(room, std::ranges::copy(b, std::ranges::copy(a, room).out).out);
}

void append_within_limit(std::string& out, std::string_view text) {
  if (out.size() + text.size() > String::kMaxSize) throw range_error(TypeId::Text);
  out += text;
}

char* encode_character(char* out, uint32_t code) {
  const size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
  for (size_t i = size - 1; i > 0; --i, code >>= 6) out[i] = static_cast<char>(0x80 | (code & 0x3f));
  out[0] = static_cast<char>(size == 1 ? code : 0xff00U >> size | code);
  return out + size;
}

Result<std::string_view> fit_text(CallContext& context, std::string_view text, int32_t length) {
  if (length < 0 || text.size() <= static_cast<size_t>(length)) return text;
  const std::string_view kept = first_characters(text, static_cast<size_t>(length));
  if (text.find_first_not_of(' ', kept.size()) == std::string_view::npos) return kept;
  return fail(context, sqlstate::kStringDataRightTruncation,
              "value too long for type " + Type(TypeId::Varchar, length).name());
}

size_t count_occurrences(std::string_view text, std::string_view wanted) {
  size_t count = 0;
  for_each_occurrence(text, wanted, [&](size_t /*at*/) { return ++count > 0; });
  return count;
}

}  // namespace freshet::functions
