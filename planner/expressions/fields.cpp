// `(x).name` and `(x).*`, where x is a call of a function with several columns, a record that a subquery in FROM
// selects, or an item of FROM.

#include "planner/binder/enclosure.h"
#include "planner/binder/records.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

/// The nearest scope for which `has_it` is true, or null.
const Scope* scope_with(const ExpressionBinder& binder, const auto& has_it) {
  if (has_it(binder.scope())) return &binder.scope();
  const Enclosure* enclosure = binder.context().surroundings.enclosure;
  return enclosure != nullptr ? enclosure->find_scope(has_it) : nullptr;
}

/// The names of the fields of `record` or `t.record`.
std::vector<std::string> field_names(const Scope& scope, std::span<const std::string> record, size_t position) {
  const std::span<const std::string> qualifier = record.first(record.size() - 1);
  if (qualifier.empty() ? scope.ranges.empty() : !scope.has_range(qualifier)) return {};
  const std::string prefix = field_prefix(record.back());
  std::vector<std::string> names;
  for (const uint32_t column : scope.expand(qualifier, position)) {
    const std::string& name = scope.row[column].name;
    if (name.starts_with(prefix)) names.push_back(name.substr(prefix.size()));
  }
  return names;
}

/// References to the columns that stand for the fields of `record`, by name. Empty if it is no record.
std::vector<std::pair<ast::ColumnRef, std::string>> field_columns(const ExpressionBinder& binder,
                                                                  const ast::ColumnRef& record, size_t position) {
  std::vector<std::pair<ast::ColumnRef, std::string>> fields;
  const auto has_fields = [&](const Scope& scope) { return !field_names(scope, record.names, position).empty(); };
  if (const Scope* scope = scope_with(binder, has_fields)) {
    for (std::string& name : field_names(*scope, record.names, position)) {
      ast::ColumnRef column = record;
      column.names.back() = field_prefix(record.names.back()) + name;
      fields.emplace_back(std::move(column), std::move(name));
    }
  } else if (const Scope* owner = scope_with(binder, [&](const Scope& s) { return s.has_range(record.names); })) {
    for (const uint32_t position_in_row : owner->expand(record.names, position)) {
      ast::ColumnRef column = record;
      column.names.push_back(owner->row[position_in_row].name);
      fields.emplace_back(std::move(column), owner->row[position_in_row].name);
    }
  }
  return fields;
}

}  // namespace

NamedValues ExpressionBinder::bind_fields(const ast::Expr& record, std::string_view wanted) {
  NamedValues fields;
  bool is_record = false;
  if (const auto* function = record.as<ast::Call>(); function != nullptr && is_record_function(*function)) {
    is_record = true;
    fields = bind_set_function(*function, record);
    std::erase_if(fields, [&](const auto& field) { return !wanted.empty() && field.second != wanted; });
  } else if (const auto* name = record.as<ast::ColumnRef>()) {
    for (auto& [column, field] : field_columns(*this, *name, record.position)) {
      is_record = true;
      if (!wanted.empty() && field != wanted) continue;
      fields.emplace_back(bind({.node = std::move(column), .position = record.position}).expr, std::move(field));
    }
  }
  if (!is_record) {
    throw error_at(start_of(record), sqlstate::kWrongObjectType,
                   "column notation .{} applied to type {}, which is not a composite type",
                   wanted.empty() ? "*" : wanted, bind(record).type_name());
  }
  if (fields.empty() && !wanted.empty()) {
    throw error_at(start_of(record), sqlstate::kUndefinedColumn, "could not identify column \"{}\" in record data type",
                   wanted);
  }
  return fields;
}

Expr ExpressionBinder::bind_node(const ast::FieldSelect& node, const ast::Expr& syntax) {
  if (node.name.empty()) throw record_as_value(syntax.position);
  return std::move(bind_fields(syntax.operands[0], node.name)[0].first);
}

}  // namespace freshet::planner
