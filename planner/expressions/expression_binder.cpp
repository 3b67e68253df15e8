#include "planner/expressions/expression_binder.h"

#include "parser/ast_query.h"
#include "plan/evaluate.h"
#include "planner/binder/full_names.h"
#include "planner/binder/grouping.h"
#include "planner/binder/records.h"
#include "planner/patterns/match_reader.h"

namespace freshet::planner {
namespace {

Error refusal(const ast::Default&) { return {sqlstate::kSyntaxError, "DEFAULT is not allowed in this context"}; }
Error refusal(const ast::Star&) { return unsupported("a whole row as a value", "Name its columns."); }
Error refusal(const ast::Row&) {
  return unsupported("a row as a value", "Rows can be compared with rows and subqueries.");
}
Error refusal(const ast::GroupingSet&) {
  return {sqlstate::kSyntaxError, "a grouping set is not allowed in this context"};
}

std::string name_of_subquery(const ast::Subquery& node) {
  if (node.kind == ast::Subquery::Kind::Exists) return "exists";
  if (node.kind == ast::Subquery::Kind::Array) return "array";
  const ast::Query* query = node.query.get();
  while (const auto* operation = std::get_if<ast::SetOperation>(&query->body)) query = operation->left.get();
  const auto* select = std::get_if<ast::Select>(&query->body);
  if (select == nullptr) return "column1";
  if (select->items.empty()) return "?column?";
  return select->items[0].alias ? select->items[0].alias->text : column_name(select->items[0].expr);
}

/// A name from a column or a function, which beats one from a type or from CASE.
std::optional<std::string> own_name(const ast::Expr& syntax) {
  if (const auto* column = syntax.as<ast::ColumnRef>()) return column->names.back();
  if (const auto* function = syntax.as<ast::Call>()) return function->name.name;
  if (const auto* query = syntax.as<ast::Subquery>(); query != nullptr && syntax.operands.empty())
    return name_of_subquery(*query);
  if (syntax.as<ast::Array>() != nullptr) return "array";
  if (const auto* field = syntax.as<ast::FieldSelect>()) return field->name;
  if (syntax.as<ast::Cast>() != nullptr || syntax.as<ast::Subscript>() != nullptr ||
      syntax.as<ast::Collate>() != nullptr) {
    return own_name(syntax.operands[0]);
  }
  const auto* choice = syntax.as<ast::Case>();
  return choice != nullptr && choice->has_else ? own_name(syntax.operands.back()) : std::nullopt;
}

}  // namespace

Typed ExpressionBinder::bind(const ast::Expr& syntax) {
  std::optional<Expr> special = clause_.match != nullptr ? clause_.match->bind(syntax) : std::nullopt;
  if (special) return {std::move(*special), start_of(syntax)};
  refuse_running_or_final(syntax);
  special = bind_in_outer_query(syntax);
  if (!special) special = bind_row_predicate(syntax);
  if (const auto* function = syntax.as<ast::Call>(); function != nullptr && is_set_function(*function)) {
    NamedValues columns = bind_set_function(*function, syntax);
    if (columns.size() > 1) throw record_as_value(syntax.position);
    special = std::move(columns[0].first);
  }
  if (special) return {std::move(*special), start_of(syntax)};
  const auto dispatch = [&](const auto& node) -> Expr {
    if constexpr (requires { refusal(node); }) {
      throw refusal(node).at(syntax.position);
    } else {
      return bind_node(node, syntax);
    }
  };
  return {std::visit(dispatch, syntax.node), start_of(syntax)};
}

std::vector<Typed> ExpressionBinder::bind_all(std::span<const ast::Expr> list) {
  std::vector<Typed> bound;
  bound.reserve(list.size());
  for (const ast::Expr& syntax : list) bound.push_back(bind(syntax));
  return bound;
}

Expr ExpressionBinder::bind_condition(const ast::Expr& syntax, std::string_view construct) {
  return coerce_argument(context_, bind(syntax), TypeId::Bool, construct);
}

Typed ExpressionBinder::bind_column(uint32_t column, size_t position) {
  if (clause_.grouping != nullptr) clause_.grouping->note_reference(column, position);
  if (scope_.target && column < scope_.target->columns.size()) {
    context_.note_access(*scope_.target, planned::Access::Kind::Select);
  }
  return {column_of(scope_.row, column), position};
}

Expr ExpressionBinder::bind_node(const ast::ColumnRef& node, const ast::Expr& syntax) {
  const uint32_t column = scope_.resolve(node.names, syntax.position);
  if (node.names.size() == 1) note_spelling(context_, scope_, {&column, 1}, syntax.position);
  return bind_column(column, syntax.position).expr;
}

Expr ExpressionBinder::bind_node(const ast::Logical& node, const ast::Expr& syntax) {
  if (node.kind == ast::Logical::Kind::Not) return negate(bind_condition(syntax.operands[0], "NOT"));
  const bool is_and = node.kind == ast::Logical::Kind::And;
  std::vector<Expr> terms;
  terms.reserve(syntax.operands.size());
  for (const ast::Expr& operand : syntax.operands) terms.push_back(bind_condition(operand, is_and ? "AND" : "OR"));
  return compound(is_and ? Expr::Kind::And : Expr::Kind::Or, TypeId::Bool, std::move(terms));
}

Value bind_constant(Context& context, const ast::Expr& syntax, TypeId type, std::string_view construct) {
  const Scope no_columns;
  Typed value = ExpressionBinder(context, no_columns, {.name = construct}).bind(syntax);
  const size_t position = value.position;
  const Expr expr = coerce_argument(context, std::move(value), type, construct);
  const std::string_view variable = has_kind(expr, Expr::Kind::Parameter)  ? "a parameter"
                                    : has_kind(expr, Expr::Kind::Subquery) ? "a subquery"
                                    : has_kind(expr, Expr::Kind::Outer)    ? "a column"
                                    : !is_immutable(expr)                  ? "the clock"
                                                                           : "";
  if (!variable.empty())
    throw unsupported(fmt::format("{} in {}", variable, construct), "Write a constant.").at(position);
  check_complexity(expr);
  Value result = with_position(position, [&] { return plan::evaluate(expr); });
  if (result.is_null())
    throw error_at(position, sqlstate::kNullValueNotAllowed, "argument of {} must not be null", construct);
  return result;
}

size_t start_of(const ast::Expr& syntax) {
  const ast::Expr* first = &syntax;
  while (!first->operands.empty() && first->operands[0].position < first->position) first = first->operands.data();
  return first->position;
}

std::string column_name(const ast::Expr& syntax) {
  if (std::optional<std::string> name = own_name(syntax)) return std::move(*name);
  if (const auto* cast = syntax.as<ast::Cast>()) return cast->type.name;
  if (syntax.as<ast::Collate>() != nullptr) return column_name(syntax.operands[0]);
  return syntax.as<ast::Case>() != nullptr ? "case" : "?column?";
}

}  // namespace freshet::planner
