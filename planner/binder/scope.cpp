#include "planner/binder/scope.h"

#include <algorithm>
#include <numeric>

#include "planner/binder/records.h"
#include "planner/binder/spelling.h"

namespace freshet::planner {
namespace {

bool is_named(const Range& range, std::span<const std::string> qualifier) {
  if (range.name != qualifier.back()) return false;
  if (qualifier.size() == 1) return true;
  return qualifier.size() == 2 && range.schema == qualifier[0];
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
std::vector<uint32_t> columns_under(const Scope& scope, std::span<const std::string> qualifier, size_t position,
                                    bool with_unlisted) {
  std::vector<uint32_t> columns;
  size_t ranges = 0;
  for (const Range& range : scope.ranges) {
    if (qualifier.empty() ? range.needs_qualifier : !is_named(range, qualifier)) continue;
    columns.insert(columns.end(), range.columns.begin(), range.columns.end());
    if (with_unlisted) columns.insert(columns.end(), range.unlisted.begin(), range.unlisted.end());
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
    for (const uint32_t column : range.columns) {
      const std::string& candidate = scope.row[column].name;
      if (candidate.starts_with(field_prefix(name))) return record_as_value(position);
      if (!is_record_field(candidate)) nearest.consider(candidate, range.name);
    }
  }
  const std::string written = names.size() == 1 ? '"' + name + '"' : names[names.size() - 2] + "." + name;
  return error_at(position, sqlstate::kUndefinedColumn, "column {} does not exist", written)
      .with_hint(nearest.hint("the column"));
}

}  // namespace

Scope Scope::of(std::string name, Schema row, size_t visible_columns, RelationPtr relation) {
  std::vector<uint32_t> columns(visible_columns);
  std::iota(columns.begin(), columns.end(), 0);
  Scope scope{.row = std::move(row)};
  if (relation) scope.origins = origins_of(*relation);
  std::string schema = relation && relation->name == name ? relation->schema_name : "";
  scope.ranges.push_back({.name = std::move(name),
                          .relation = std::move(relation),
                          .columns = std::move(columns),
                          .schema = std::move(schema)});
  return scope;
}

uint32_t Scope::resolve(std::span<const std::string> names, size_t position) const {
  std::optional<uint32_t> found;
  for (const uint32_t column : columns_under(*this, names.first(names.size() - 1), position, true)) {
    if (row[column].name != names.back()) continue;
    if (found) {
      throw error_at(position, sqlstate::kAmbiguousColumn, "column reference \"{}\" is ambiguous",
                     names.back().substr(0, names.back().find('\0')));
    }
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
  return columns_under(*this, qualifier, position, false);
}

void Scope::append(Scope other) {
  for (Range& range : other.ranges) {
    for (uint32_t& column : range.columns) column += static_cast<uint32_t>(row.size());
    for (uint32_t& column : range.unlisted) column += static_cast<uint32_t>(row.size());
    ranges.push_back(std::move(range));
  }
  origins.resize(row.size());
  origins.insert(origins.end(), other.origins.begin(), other.origins.end());
  row.insert(row.end(), other.row.begin(), other.row.end());
}

bool Scope::has_column(std::string_view name) const {
  const auto has_name = [&](uint32_t column) { return row[column].name == name; };
  return std::ranges::any_of(ranges, [&](const Range& range) {
    return std::ranges::any_of(range.columns, has_name) || std::ranges::any_of(range.unlisted, has_name);
  });
}

bool Scope::has_range(std::span<const std::string> qualifier) const {
  return std::ranges::any_of(ranges, [&](const Range& range) { return is_named(range, qualifier); });
}

bool Scope::claims(std::span<const std::string> names) const {
  return names.size() == 1 ? has_column(names[0]) || value_named(*this, names[0])
                           : has_range(names.first(names.size() - 1));
}

planned::ColumnOrigin Scope::origin_of(const Expr& value) const {
  return value.kind == Expr::Kind::Column && value.index < origins.size() ? origins[value.index]
                                                                          : planned::ColumnOrigin();
}

std::vector<planned::ColumnOrigin> origins_of(const Relation& relation) {
  std::vector<planned::ColumnOrigin> origins;
  origins.reserve(relation.visible_columns);
  for (uint32_t i = 1; i <= relation.visible_columns; ++i) origins.push_back({relation.id, static_cast<int16_t>(i)});
  return origins;
}

const Range& Scope::range_of(uint32_t column) const {
  return *std::ranges::find_if(ranges, [&](const Range& range) {
    return std::ranges::count(range.columns, column) + std::ranges::count(range.unlisted, column) > 0;
  });
}

}  // namespace freshet::planner
