#include "planner/binder/query.h"

#include "planner/algebra/shapes.h"
#include "planner/binder/common_tables.h"
#include "planner/binder/from.h"
#include "planner/binder/set_operations.h"
#include "planner/expressions/expression_binder.h"
#include "planner/optimizer/fold.h"

namespace freshet::planner {
namespace {

Source bind_values(Context& context, const ast::Values& syntax) {
  check_row_lengths(syntax);
  const Scope no_columns;
  ExpressionBinder binder(context, no_columns, {.name = "VALUES", .lifts_literals = true});
  std::vector<std::vector<Expr>> rows(syntax.rows.size());
  Schema schema;
  for (size_t column = 0; column < syntax.rows[0].size(); ++column) {
    std::vector<Typed> items;
    items.reserve(rows.size());
    for (const std::vector<ast::Expr>& row : syntax.rows) items.push_back(binder.bind(row[column]));
    Unified unified = unify(context, std::move(items), "VALUES");
    schema.push_back({.name = fmt::format("column{}", column + 1), .type = unified.type});
    for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(std::move(unified.values[row]));
  }
  return {values(std::move(rows), schema), Scope::of("*VALUES*", schema, schema.size())};
}

bool needs_rows(const std::optional<Expr>& count) {
  return count && (has_kind(*count, Expr::Kind::Subquery) || has_kind(*count, Expr::Kind::Outer));
}

std::optional<Expr> bind_row_count(Context& context, const Scope& scope, const ast::ExprPtr& syntax,
                                   std::string_view clause, sqlstate::Code if_negative) {
  if (!syntax) return std::nullopt;
  const size_t position = start_of(*syntax);
  Expr count =
      coerce_argument(context, ExpressionBinder(context, scope, {.name = clause}).bind(*syntax), TypeId::Int64, clause);
  if (reads_columns(count)) {
    throw error_at(position, sqlstate::kInvalidColumnReference, "argument of {} must not contain variables", clause);
  }
  if (!needs_rows(count)) fold_constants(count);
  if (count.kind != Expr::Kind::Constant) return count;
  if (count.value.is_null()) return std::nullopt;
  if (count.value.as<int64_t>() < 0) throw error_at(position, if_negative, "{} must not be negative", clause);
  return count;
}

}  // namespace

void check_row_lengths(const ast::Values& syntax) {
  for (const std::vector<ast::Expr>& row : syntax.rows) {
    if (row.size() != syntax.rows[0].size()) {
      throw error_at(start_of(row[0]), sqlstate::kSyntaxError, "VALUES lists must all be the same length");
    }
  }
}

void bind_limits(Context& context, const Scope& scope, const ast::Query& query, BoundQuery& bound) {
  plan::Sort& sort = bound.sort;
  sort.offset = bind_row_count(context, scope, query.offset, "OFFSET", sqlstate::kInvalidRowCountInOffset);
  sort.limit = bind_row_count(context, scope, query.limit, "LIMIT", sqlstate::kInvalidRowCountInLimit);
  if (query.with_ties && query.order_by.empty()) {
    throw error_at(query.position, sqlstate::kSyntaxError, "WITH TIES cannot be specified without ORDER BY clause");
  }
  if (context.lifetime == Lifetime::Once && !query.with_ties && !needs_rows(sort.limit) && !needs_rows(sort.offset))
    return;
  bound.rows = limit_rows(std::move(bound.rows), {}, sort, query.with_ties);
  sort.limit = sort.offset = std::nullopt;
}

Node BoundQuery::finish(const Context& context) && {
  const bool sorts = !sort.keys.empty() || sort.limit || sort.offset;
  if (sorts && context.lifetime == Lifetime::Once) rows = on_top(std::move(rows), std::move(sort));
  return first_columns(std::move(rows), visible_columns());
}

BoundQuery bind_query(Context& context, const ast::Query& query, std::span<const TypeId> wanted, Records records) {
  const CommonTables tables(context, query.with);
  if (const auto* operation = std::get_if<ast::SetOperation>(&query.body)) {
    Operand left = bind_operand(context, *operation->left);
    Operand right = bind_operand(context, *operation->right);
    return order_result(context, combine(context, *operation, std::move(left), std::move(right)), query);
  }

  const ast::Select everything{.items = {{.expr = {.node = ast::Star{}, .position = query.position}}}};
  const auto* select = std::get_if<ast::Select>(&query.body);
  Source source =
      select != nullptr ? bind_from(context, select->from) : bind_values(context, std::get<ast::Values>(query.body));
  if (select != nullptr) bind_where(context, source, select->where);

  const Scope scope = query.limit || query.offset ? source.scope : Scope();
  BoundQuery bound = bind_select(context, std::move(source), select != nullptr ? *select : everything, query.order_by,
                                 wanted, records);
  bind_limits(context, scope, query, bound);
  return bound;
}

}  // namespace freshet::planner
