#include "planner/binder/full_names.h"

#include "functions/text/quoting.h"

namespace freshet::planner {

void note_spelling(Context& context, const Scope& scope, std::span<const uint32_t> columns, size_t position) {
  if (!context.definitions.wants_spellings()) return;
  const bool is_alone = scope.ranges.size() == 1 && context.surroundings.enclosure == nullptr;
  std::string text;
  for (const uint32_t column : columns) {
    if (!text.empty()) text += ", ";
    const std::string& range = scope.range_of(column).name;
    // A bare name may have been found from inside a subquery, whose own columns would hide it.
    if (!range.empty() && !(is_alone && columns.size() > 1)) text += functions::quote_identifier(range) + ".";
    text += functions::quote_identifier(scope.row[column].name);
  }
  (*context.definitions.spellings)[position] = std::move(text);
}

}  // namespace freshet::planner
