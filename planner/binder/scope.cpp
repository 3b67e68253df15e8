#include "planner/binder/scope.h"

#include <algorithm>
#include <numeric>

#include "planner/binder/spelling.h"

namespace freshet::planner {
namespace {

bool is_named(const Range& range, std::span<const std::string> qualifier) {
  if (range.name != qualifier.back()) return false;
  if (qualifier.size() == 1) return true;
  return qualifier.size() == 2 && range.is_unaliased() && range.relation->schema_name == qualifier[0];
}

Error missing_range(const Scope& scope, const std::string& name, size_t position) {
  for (const Range& range : scope.ranges) {
    if (!range.relation || range.relation->name != name) continue;
    return error_at(position, sqlstate::kUndefinedTable, "invalid reference to FROM-clause entry for table \"{}\"",
                    name)
        .with_hint(fmt::format("Perhaps you meant to reference the table alias \"{}\".", range.name));
  }
  return error_at(position, sqlstate::kUndefinedTable, "missing FROM-clause entry for table \"{}\"", name);
}

/// The columns that can be named with a qualifier, or with none.
std::vector<uint32_t> columns_under(const Scope& scope, std::span<const std::string> qualifier, size_t position) {
  std::vector<uint32_t> columns;
  size_t ranges = 0;
  for (const Range& range : scope.ranges) {
    if (qualifier.empty() ? range.needs_qualifier : !is_named(range, qualifier)) continue;
    columns.insert(columns.end(), range.columns.begin(), range.columns.end());
    ++ranges;
  }
  if (qualifier.empty() || ranges == 1) return columns;
  if (ranges == 0) throw missing_range(scope, qualifier.back(), position);
  throw error_at(position, sqlstate::kAmbiguousAlias, "table reference \"{}\" is ambiguous", qualifier.back());
}

std::optional<uint32_t> value_named(const Scope& scope, std::string_view name) {
  for (const Range& range : scope.ranges) {
    if (range.is_value && range.name == name) return range.columns[0];
  }
  return std::nullopt;
}

Error missing_column(const Scope& scope, std::span<const std::string> names, size_t position) {
  const std::string& name = names.back();
  NearestName nearest(name);
  for (const Range& range : scope.ranges) {
    if (names.size() == 1 && range.name == name) {
      return unsupported("a whole row as a value", fmt::format("Name its columns, or write {}.*.", name)).at(position);
    }
    for (const uint32_t column : range.columns) nearest.consider(scope.row[column].name, range.name);
  }
  const std::string written = names.size() == 1 ? '"' + name + '"' : names[names.size() - 2] + "." + name;
  return error_at(position, sqlstate::kUndefinedColumn, "column {} does not exist", written)
      .with_hint(nearest.hint("the column"));
}

}  // namespace

Scope Scope::of(std::string name, Schema row, size_t visible_columns, RelationPtr relation) {
  std::vector<uint32_t> columns(visible_columns);
  std::iota(columns.begin(), columns.end(), 0);
  return {.row = std::move(row), .ranges = list_of(Range{std::move(name), std::move(relation), std::move(columns)})};
}

uint32_t Scope::resolve(std::span<const std::string> names, size_t position) const {
  std::optional<uint32_t> found;
  for (const uint32_t column : columns_under(*this, names.first(names.size() - 1), position)) {
    if (row[column].name != names.back()) continue;
    if (found)
      throw error_at(position, sqlstate::kAmbiguousColumn, "column reference \"{}\" is ambiguous", names.back());
    found = column;
  }
  if (!found && names.size() == 1) found = value_named(*this, names[0]);
  if (!found) throw missing_column(*this, names, position);
  return *found;
}

std::vector<uint32_t> Scope::expand(std::span<const std::string> qualifier, size_t position) const {
  if (qualifier.empty() && ranges.empty()) {
    throw error_at(position, sqlstate::kSyntaxError, "SELECT * with no tables specified is not valid");
  }
  return columns_under(*this, qualifier, position);
}

void Scope::append(Scope other) {
  for (Range& range : other.ranges) {
    for (uint32_t& column : range.columns) column += static_cast<uint32_t>(row.size());
    ranges.push_back(std::move(range));
  }
  row.insert(row.end(), other.row.begin(), other.row.end());
}

bool Scope::has_column(std::string_view name) const {
  return std::ranges::any_of(ranges, [&](const Range& range) {
    return std::ranges::any_of(range.columns, [&](uint32_t column) { return row[column].name == name; });
  });
}

bool Scope::has_range(std::span<const std::string> qualifier) const {
  return std::ranges::any_of(ranges, [&](const Range& range) { return is_named(range, qualifier); });
}

bool Scope::claims(std::span<const std::string> names) const {
  return names.size() == 1 ? has_column(names[0]) || value_named(*this, names[0])
                           : has_range(names.first(names.size() - 1));
}

const Range& Scope::range_of(uint32_t column) const {
  return *std::ranges::find_if(ranges,
                               [&](const Range& range) { return std::ranges::count(range.columns, column) > 0; });
}

}  // namespace freshet::planner
