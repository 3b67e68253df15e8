#include "planner/binder/query.h"

#include "planner/binder/from.h"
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

std::optional<Expr> bind_row_count(Context& context, const Scope& scope, const ast::ExprPtr& syntax,
                                   std::string_view clause, sqlstate::Code if_negative) {
  if (!syntax) return std::nullopt;
  const size_t position = start_of(*syntax);
  if (context.lifetime == Lifetime::Maintained) {
    throw unsupported(fmt::format("{} in a view", clause), "Put it in the SELECT that reads the view.").at(position);
  }
  Expr count =
      coerce_argument(context, ExpressionBinder(context, scope, {.name = clause}).bind(*syntax), TypeId::Int64, clause);
  if (reads_columns(count)) {
    throw error_at(position, sqlstate::kInvalidColumnReference, "argument of {} must not contain variables", clause);
  }
  fold_constants(count);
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

void refuse_with(const ast::With& with) {
  if (!with.tables.empty()) throw unsupported("WITH", "Use a subquery in FROM, or a view.").at(with.position);
}

Node BoundQuery::finish(const Context& context) && {
  const bool sorts = !sort.keys.empty() || sort.limit || sort.offset;
  if (sorts && context.lifetime == Lifetime::Once) rows = on_top(std::move(rows), std::move(sort));
  if (rows.schema.size() == visible_columns()) return std::move(rows);
  std::vector<Expr> columns = columns_of(rows.schema);
  columns.resize(visible_columns());
  return project(std::move(rows), std::move(columns));
}

BoundQuery bind_query(Context& context, const ast::Query& query, std::span<const TypeId> wanted) {
  refuse_with(query.with);
  if (std::holds_alternative<ast::SetOperation>(query.body)) {
    throw unsupported("UNION, INTERSECT or EXCEPT", "Run the queries one by one.").at(query.position);
  }
  if (query.with_ties) throw unsupported("WITH TIES", "Use FETCH FIRST ... ROWS ONLY or LIMIT.").at(query.position);

  const ast::Select everything{.items = {{.expr = {.node = ast::Star{}, .position = query.position}}}};
  const auto* select = std::get_if<ast::Select>(&query.body);
  Source source =
      select != nullptr ? bind_from(context, select->from) : bind_values(context, std::get<ast::Values>(query.body));
  if (select != nullptr) bind_where(context, source, select->where);

  std::optional<Expr> offset =
      bind_row_count(context, source.scope, query.offset, "OFFSET", sqlstate::kInvalidRowCountInOffset);
  std::optional<Expr> limit =
      bind_row_count(context, source.scope, query.limit, "LIMIT", sqlstate::kInvalidRowCountInLimit);
  BoundQuery bound =
      bind_select(context, std::move(source), select != nullptr ? *select : everything, query.order_by, wanted);
  bound.sort.limit = std::move(limit);
  bound.sort.offset = std::move(offset);
  return bound;
}

}  // namespace freshet::planner
