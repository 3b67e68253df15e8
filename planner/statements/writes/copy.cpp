#include "planner/algebra/expressions.h"
#include "planner/binder/query.h"
#include "planner/expressions/expression_binder.h"
#include "planner/optimizer/fold.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"
#include "planner/statements/writes/copy_options.h"
#include "planner/statements/writes/writes.h"

namespace freshet::planner {
namespace {

/// Those listed, or else all that are not generated, so that COPY FROM reads what COPY TO wrote.
std::vector<uint32_t> copied_columns(const Relation& relation, std::span<const ast::Identifier> names) {
  const auto is_generated = [&](uint32_t column) {
    return column < relation.rules.size() && relation.rules[column].generated;
  };
  std::vector<uint32_t> columns = find_columns(relation, names);
  for (size_t i = 0; i < names.size(); ++i) {
    if (!is_generated(columns[i])) continue;
    throw error_at(names[i].position, sqlstate::kInvalidColumnReference, "column \"{}\" is a generated column",
                   names[i].text)
        .with_detail("Generated columns cannot be used in COPY.");
  }
  for (uint32_t column = 0; names.empty() && column < relation.visible_columns; ++column) {
    if (!is_generated(column)) columns.push_back(column);
  }
  return columns;
}

void refuse_where(const ast::Copy& syntax) {
  if (!syntax.where) return;
  throw unsupported("WHERE in COPY", "Filter in a view, or use COPY (SELECT ...) TO STDOUT.")
      .at(start_of(*syntax.where));
}

BoundQuery bind_copied_relation(Context& context, const ast::Copy& syntax) {
  const RelationPtr relation = context.relation(syntax.relation);
  ast::Select select{.from = {{.node = ast::TableRef{syntax.relation}, .position = syntax.relation.position}}};
  for (const uint32_t column : copied_columns(*relation, syntax.columns)) {
    select.items.push_back({.expr = {.node = ast::ColumnRef{{relation->columns[column].name}}}});
  }
  return bind_query(context, {.body = std::move(select)});
}

/// Where the data names its columns, any may be missing. Returns the columns that the decoder then gives.
Schema allow_missing_columns(planned::CopyFrom& copy, std::span<const uint32_t> given) {
  for (uint32_t i = 0; i < given.size(); ++i) {
    copy.fields[i].nullable = true;
    if (copy.target->rules[given[i]].default_value) copy.format.defaulted.push_back(i);
  }
  Schema decoded = copy.fields;
  decoded.resize(decoded.size() + copy.format.defaulted.size(), {.type = TypeId::Bool});
  return decoded;
}

}  // namespace

planned::CopyFrom plan_copy_from(Context& context, const ast::Copy& syntax) {
  refuse_where(syntax);
  planned::CopyFrom copy{.target = write_target(context, syntax.relation, Write::Copy)};
  const Relation& target = *copy.target;
  const std::vector<uint32_t> given = copied_columns(target, syntax.columns);
  for (const uint32_t column : given) copy.fields.push_back(target.columns[column]);
  copy.format = bind_copy_options(syntax, copy.fields);

  // Generated columns come second, so that they see the very value of a default such as random().
  Schema input = copy.format.goes_by_names() ? allow_missing_columns(copy, given) : copy.fields;
  const auto add_stage = [&](std::vector<Expr> row) {
    if (row == columns_of(input)) return;
    Schema output;
    for (Expr& column : row) {
      fold_constants(column);
      check_complexity(column);
      derive_nullability(column, input);
      output.push_back({.type = column.type, .nullable = column.nullable});
    }
    input = std::move(output);
    copy.completion.push_back({std::move(row)});
  };
  std::vector<Expr> row = with_defaults(context, target, input, given);
  for (size_t i = 0; i < copy.format.defaulted.size(); ++i) {
    const uint32_t column = given[copy.format.defaulted[i]];
    row[column] = compound(Expr::Kind::Case, row[column].type,
                           {column_of(input, given.size() + i), default_of(context, target, column), row[column]});
  }
  add_stage(std::move(row));
  row = columns_of(input);
  compute_generated(target, row);
  add_stage(std::move(row));
  return copy;
}

planned::CopyTo plan_copy_to(Context& context, const ast::Copy& syntax) {
  refuse_where(syntax);
  BoundQuery bound = syntax.query ? bind_query(context, *syntax.query) : bind_copied_relation(context, syntax);
  Node rows = plan_once(context, std::move(bound).finish(context));
  CopyFormat format = bind_copy_options(syntax, rows.schema);
  return {std::move(rows), std::move(format)};
}

}  // namespace freshet::planner
