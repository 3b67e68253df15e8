#include <algorithm>

#include "functions/builtins.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

/// Each value but the first comes after the delimiter of its own row.
Outcome join_values(CallContext& context, void* result, const Batch& rows) noexcept {
  const auto text = [&](size_t column, size_t row) {
    const auto* datum = static_cast<const String*>(rows.columns[column].at(row));
    return datum != nullptr ? datum->view() : std::string_view();
  };
  const auto is_null = [&](size_t row) { return rows.columns[0].nulls[row] != 0; };
  size_t first = 0;
  while (first < rows.size && is_null(first)) ++first;
  if (first == rows.size) return Outcome::Null;

  Int128 size = -static_cast<Int128>(text(1, first).size());
  for (size_t row = first; row < rows.size; ++row) {
    if (!is_null(row)) size += Int128{rows.weight(row)} * (text(0, row).size() + text(1, row).size());
  }
  const Result<char*> room = allocate_text(context, static_cast<size_t>(std::min<Int128>(size, String::kMaxSize + 1)));
  if (room.failed()) return Outcome::Failed;
  char* end = room.value;
  for (size_t row = first; row < rows.size; ++row) {
    if (is_null(row) || (text(0, row).empty() && text(1, row).empty())) continue;
    for (int64_t copy = 0; copy < rows.weight(row); ++copy) {
      if (row > first || copy > 0) end = std::ranges::copy(text(1, row), end).out;
      end = std::ranges::copy(text(0, row), end).out;
    }
  }
  return store(result, std::string_view(room.value, end));
}

}  // namespace

void register_string_agg(Registry& registry) {
  for (const TypeId type : {TypeId::Text, TypeId::Bytea}) {
    registry.add_collector({"string_agg", {type, type}, type, join_values});
  }
}

}  // namespace freshet::functions
