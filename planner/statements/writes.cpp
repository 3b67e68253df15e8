#include "planner/statements/writes.h"

#include <array>

#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

RelationPtr write_target(const Context& context, const ast::QualifiedName& name, Write write) {
  constexpr std::array kVerbs = {"insert into", "copy to", "update", "delete from"};
  RelationPtr target = context.relation(name);
  const auto refuse = [&](sqlstate::Code code, std::string detail) {
    return error_at(name.position, code, "cannot {} {} \"{}\"", kVerbs.at(static_cast<size_t>(write)),
                    kind_name(target->kind), target->name)
        .with_detail(std::move(detail));
  };
  if (target->is_view()) {
    const bool plain = target->kind == RelationKind::View && write != Write::Copy;
    throw refuse(plain ? sqlstate::kObjectNotInPrerequisiteState : sqlstate::kWrongObjectType,
                 "A view changes only with the relations that it reads.");
  }
  if (target->kind == RelationKind::System) throw refuse(sqlstate::kInsufficientPrivilege, "It is read-only.");
  if (target->kind == RelationKind::Stream && write >= Write::Update) {
    throw refuse(sqlstate::kWrongObjectType, "A stream is append-only.").with_hint("Use a table for rows that change.");
  }
  if (target->late_rows_of) {
    throw refuse(sqlstate::kWrongObjectType, fmt::format("It takes only the late rows of \"{}\".",
                                                         context.catalog.find(*target->late_rows_of)->name));
  }
  return target;
}

Expr default_of(const Relation& target, uint32_t column) {
  return target.rules[column].default_value.value_or(null_of(target.columns[column].type));
}

std::vector<Expr> with_defaults(const Relation& target, const Schema& rows, std::span<const uint32_t> given) {
  std::vector<Expr> row;
  for (uint32_t i = 0; i < target.visible_columns; ++i) row.push_back(default_of(target, i));
  for (size_t i = 0; i < given.size(); ++i) row[given[i]] = column_of(rows, i);
  return row;
}

void compute_generated(const Relation& target, std::span<Expr> row) {
  for (uint32_t i = 0; i < target.visible_columns; ++i) {
    if (!target.rules[i].generated) continue;
    Expr value = *target.rules[i].generated;
    substitute(value, row);
    row[i] = std::move(value);
  }
}

Node with_generated(const Relation& target, Node rows, size_t first) {
  std::vector<Expr> columns = columns_of(rows.schema);
  compute_generated(target, std::span(columns).subspan(first));
  Node result = project(std::move(rows), std::move(columns));
  for (size_t i = first; i < result.schema.size(); ++i)
    result.schema[i] = {target.columns[i - first].name, target.columns[i - first].type};
  return result;
}

void refuse_returning(std::span<const ast::SelectItem> returning) {
  if (!returning.empty())
    throw unsupported("RETURNING", "Read the rows with a SELECT.").at(start_of(returning[0].expr));
}

}  // namespace freshet::planner
