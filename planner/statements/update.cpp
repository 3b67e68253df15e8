#include "planner/binder/from.h"
#include "planner/binder/query.h"
#include "planner/expressions/expression_binder.h"
#include "planner/optimizer/optimizer.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"
#include "planner/statements/writes.h"

namespace freshet::planner {
namespace {

/// The rows that an UPDATE or a DELETE applies to.
Source bind_affected(Context& context, const auto& syntax, Write write) {
  refuse_with(syntax.with);
  if (!syntax.from.empty()) {
    throw unsupported(write == Write::Update ? "UPDATE ... FROM" : "DELETE ... USING",
                      "Choose the rows by the table's own columns.")
        .at(syntax.from[0].position);
  }
  refuse_returning(syntax.returning);
  const RelationPtr target = write_target(context, syntax.target, write);
  Source source = relation_source(target, syntax.alias ? syntax.alias->text : target->name);
  bind_where(context, source, syntax.where);
  return source;
}

/// One for each of the assignment's columns.
std::span<const ast::Expr> values_of(const ast::Assignment& assignment) {
  const ast::Expr& value = assignment.value;
  if (!assignment.bracketed) return {&value, 1};
  if (value.as<ast::Row>() == nullptr) {
    throw unsupported("this source for several columns", "Write SET (a, b) = (x, y), or SET (a) = ROW(x).")
        .at(start_of(value));
  }
  if (value.operands.size() != assignment.columns.size()) {
    throw error_at(start_of(value), sqlstate::kSyntaxError, "number of columns does not match number of values");
  }
  return value.operands;
}

std::vector<Expr> bind_new_row(Context& context, const Scope& scope, std::span<const ast::Assignment> assignments) {
  const Relation& target = *scope.ranges[0].relation;
  ExpressionBinder binder(context, scope, {.name = "UPDATE", .lifts_literals = true});
  std::vector<Expr> row = columns_of(scope.row);
  std::vector<bool> assigned(row.size());
  for (const ast::Assignment& assignment : assignments) {
    const std::span<const ast::Expr> items = values_of(assignment);
    for (size_t i = 0; i < items.size(); ++i) {
      const ast::Identifier& name = assignment.columns[i];
      const uint32_t column = find_column(target, name);
      if (assigned[column]) {
        throw error_at(name.position, sqlstate::kSyntaxError, "multiple assignments to same column \"{}\"", name.text);
      }
      assigned[column] = true;
      const bool is_default = items[i].as<ast::Default>() != nullptr;
      if (target.rules[column].generated && !is_default) {
        throw error_at(name.position, sqlstate::kGeneratedAlways, "column \"{}\" can only be updated to DEFAULT",
                       name.text)
            .with_detail(fmt::format("Column \"{}\" is a generated column.", name.text));
      }
      row[column] =
          is_default ? default_of(target, column) : assign(context, binder.bind(items[i]), target.columns[column]);
    }
  }
  return row;
}

}  // namespace

planned::Update plan_action(Context& context, const ast::Update& syntax) {
  Source source = bind_affected(context, syntax, Write::Update);
  const RelationPtr target = source.scope.ranges[0].relation;
  std::vector<Expr> columns = columns_of(source.scope.row);
  for (Expr& column : bind_new_row(context, source.scope, syntax.assignments)) columns.push_back(std::move(column));
  Node rows = with_generated(*target, project(std::move(source.rows), std::move(columns)), target->columns.size());
  return {target, optimize(std::move(rows), context.catalog, Lifetime::Once)};
}

planned::Delete plan_action(Context& context, const ast::Delete& syntax) {
  Source source = bind_affected(context, syntax, Write::Delete);
  return {source.scope.ranges[0].relation, optimize(std::move(source.rows), context.catalog, Lifetime::Once)};
}

}  // namespace freshet::planner
