// SELECT and all that is in it.

#include <fmt/core.h>

#include <iterator>

#include "common/ascii.h"
#include "parser/antlr/builder.h"
#include "parser/spelling.h"

namespace freshet::syntax {
namespace {

/// For a clause that stands both inside and outside the brackets of a query.
void refuse_second(bool has_first, std::string_view clause, const Rule* second) {
  if (!has_first) return;
  throw Error(sqlstate::kSyntaxError, fmt::format("multiple {} clauses not allowed", clause))
      .at(first(second).position);
}

void make_rollup_or_cube(G::ExprContext* source, ast::Expr& item) {
  const auto* call = item.as<ast::Call>();
  if (!call || call->name.position != first(source).position) return;
  const bool rollup = is_word(first(source).text, "rollup");
  if (!rollup && !is_word(first(source).text, "cube")) return;
  if (!call->name.schema.empty() || call->distinct || call->filter || call->over || !call->order_by.empty()) return;
  if (item.operands.empty()) throw syntax_error(last(source));
  item.node = ast::GroupingSet{rollup ? ast::GroupingSet::Kind::Rollup : ast::GroupingSet::Kind::Cube};
}

ast::Join::Kind join_kind(G::JoinContext* rule) {
  using enum ast::Join::Kind;
  switch (first(rule->joinKind() ? static_cast<Rule*>(rule->joinKind()) : rule).type) {
    case G::CROSS:
      return Cross;
    case G::LEFT:
      return Left;
    case G::RIGHT:
      return Right;
    case G::FULL:
      return Full;
    default:
      return Inner;
  }
}

ast::WindowTable::Kind window_kind(const Token& word) {
  using enum ast::WindowTable::Kind;
  switch (word.type) {
    case G::TUMBLE:
      return Tumble;
    case G::HOP:
      return Hop;
    case G::CUMULATE:
      return Cumulate;
    default:
      return Session;
  }
}

}  // namespace

ast::Query Builder::query(G::WithClauseContext* with, G::QueryBodyContext* body) {
  Height height(tallest_);
  ast::With common_tables = with_clause(with);
  size_t next = 0;
  ast::Query result = set_operations(body, next, false);
  if (with) {
    refuse_second(!result.with.tables.empty(), "WITH", with);
    result.with = std::move(common_tables);
  }
  add_order_and_limits(body, result);
  height.grow(result.position);
  return result;
}

ast::QueryPtr Builder::query(G::QueryContext* rule) {
  return rule ? share(query(rule->withClause(), rule->queryBody())) : nullptr;
}

ast::QueryPtr Builder::subquery(G::SubqueryContext* rule) { return rule ? query(rule->query()) : nullptr; }

ast::With Builder::with_clause(G::WithClauseContext* rule) {
  if (!rule) return {};
  ast::With with{.recursive = rule->RECURSIVE() != nullptr, .position = first(rule).position};
  for (auto* table : rule->commonTable()) {
    with.tables.push_back(
        {{identifier(table->identifier()), column_list(table->columnList())}, subquery(table->subquery())});
  }
  return with;
}

/// From the child at `next`, a chain of INTERSECTs of terms, or else of UNIONs and EXCEPTs of such chains.
ast::Query Builder::set_operations(G::QueryBodyContext* rule, size_t& next, bool intersections) {
  using enum ast::SetOperation::Kind;
  const auto side = [&] {
    return intersections ? query_term(static_cast<G::QueryTermContext*>(child(rule, next++)))
                         : set_operations(rule, next, true);
  };
  Height height(tallest_);
  ast::Query left = side();
  while (next < rule->children.size() && child(rule, next)->getRuleIndex() == G::RuleSetOperator) {
    const Token& word = first(child(rule, next));
    if (intersections && word.type != G::INTERSECT) break;
    const bool all = last(child(rule, next++)).type == G::ALL;
    const auto kind = intersections ? Intersect : word.type == G::UNION ? Union : Except;
    left = {.body = ast::SetOperation{kind, all, share(std::move(left)), share(side())}, .position = word.position};
    height.grow(word.position);
  }
  return left;
}

ast::Query Builder::query_term(G::QueryTermContext* rule) {
  const size_t position = first(rule).position;
  if (rule->select()) return {.body = select(rule->select()), .position = position};
  if (rule->values()) return {.body = values(rule->values()), .position = position};
  if (auto* inner = rule->subquery()) return query(inner->query()->withClause(), inner->query()->queryBody());

  const ast::QualifiedName table = qualified_name(rule->qualifiedName());
  return {.body = ast::Select{.items = {{make_expr(ast::Star{}, position)}},
                              .from = {{.node = ast::TableRef{table}, .position = table.position}}},
          .position = position};
}

void Builder::add_order_and_limits(G::QueryBodyContext* rule, ast::Query& query) {
  if (auto* order = rule->orderBy()) {
    refuse_second(!query.order_by.empty(), "ORDER BY", order);
    query.order_by = sort_keys(order->sortKeys());
  }
  if (auto* offset = rule->offset()) {
    refuse_second(query.offset != nullptr, "OFFSET", offset);
    query.offset = optional_expr(offset->expr());
  }
  if (auto* limit = rule->limit()) {
    refuse_second(query.limit != nullptr, "LIMIT", limit);
    const size_t position = first(limit).position;
    query.limit = share(limit->expr()  ? expr(limit->expr())
                        : limit->ALL() ? make_expr(ast::Literal{}, position)
                                       : make_expr(ast::Keyword{"1"}, position));
    query.with_ties = limit->TIES() != nullptr;
    if (query.with_ties && query.order_by.empty()) {
      throw Error(sqlstate::kSyntaxError, "WITH TIES cannot be specified without ORDER BY clause").at(position);
    }
  }
}

std::vector<ast::SortKey> Builder::sort_keys(G::SortKeysContext* rule) {
  std::vector<ast::SortKey> keys;
  for (auto* key : rule->sortKey()) {
    keys.push_back({expr(key->expr()), key->DESC() != nullptr});
    if (key->nulls) keys.back().nulls_first = key->FIRST() != nullptr;
  }
  return keys;
}

ast::Values Builder::values(G::ValuesContext* rule) {
  ast::Values result;
  for (auto* row : rule->valuesRow()) {
    if (first(row).type == G::LITERAL_ROWS) {
      std::ranges::move(literal_rows_[first(row).ordinal].rows, std::back_inserter(result.rows));
    } else {
      result.rows.push_back(exprs(row->exprs()));
    }
  }
  return result;
}

ast::Select Builder::select(G::SelectContext* rule) {
  ast::Select result{.distinct = rule->DISTINCT() != nullptr,
                     .distinct_on = exprs(rule->exprs()),
                     .items = select_list(rule->selectList()),
                     .from = from_list(rule->fromList()),
                     .where = where(rule->where())};
  if (auto* group_by = rule->groupBy()) {
    result.group_by = grouping_items(group_by->groupingItems());
    result.group_by_distinct = group_by->DISTINCT() != nullptr;
  }
  result.having = optional_expr(rule->expr());
  for (auto* named : rule->namedWindow())
    result.windows.push_back({identifier(named->identifier()), window(named->window())});
  return result;
}

std::vector<ast::SelectItem> Builder::select_list(G::SelectListContext* rule) {
  std::vector<ast::SelectItem> items;
  if (!rule) return items;
  for (auto* item : rule->selectItem()) {
    items.push_back({item->STAR() ? make_expr(ast::Star{}, first(item).position) : expr(item->expr())});
    if (item->children.size() > 1) items.back().alias = identifier(last(item));
  }
  return items;
}

ast::ExprPtr Builder::where(G::WhereContext* rule) { return rule ? optional_expr(rule->expr()) : nullptr; }

std::vector<ast::Expr> Builder::grouping_items(G::GroupingItemsContext* rule) {
  std::vector<ast::Expr> items;
  for (auto* item : rule->groupingItem()) {
    const size_t position = first(item).position;
    if (auto* value = item->expr()) {
      items.push_back(expr(value));
      make_rollup_or_cube(value, items.back());
    } else if (auto* sets = item->groupingItems()) {
      Height height(tallest_);
      items.push_back({ast::GroupingSet{ast::GroupingSet::Kind::Sets}, grouping_items(sets), position});
      height.grow(position);
    } else {
      items.push_back(make_expr(ast::GroupingSet{ast::GroupingSet::Kind::Empty}, position));
    }
  }
  return items;
}

std::vector<ast::FromItem> Builder::from_list(G::FromListContext* rule) {
  std::vector<ast::FromItem> items;
  if (!rule) return items;
  // The commas are joins too, and the planner nests them as such.
  Height height(tallest_);
  for (auto* item : rule->fromItem()) {
    items.push_back(from_item(item));
    if (items.size() > 1) height.grow(first(item).position);
  }
  return items;
}

ast::FromItem Builder::from_item(G::FromItemContext* rule) {
  const Descent descent(depth_, first(rule).position);
  Height height(tallest_);
  ast::FromItem left = from_factor(rule->fromFactor());
  for (auto* join : rule->join()) {
    ast::Join node{.kind = join_kind(join),
                   .left = share(std::move(left)),
                   .right = share(join->fromItem() ? from_item(join->fromItem()) : from_factor(join->fromFactor())),
                   .natural = join->NATURAL() != nullptr,
                   .on = optional_expr(join->expr()),
                   .using_columns = column_list(join->columnList())};
    left = {.node = std::move(node), .position = first(join).position};
    height.grow(left.position);
  }
  return left;
}

ast::FromItem Builder::from_factor(G::FromFactorContext* rule) {
  Height height(tallest_);
  ast::FromItem input = from_primary(rule->fromPrimary());
  auto* clause = rule->matchRecognize();
  if (!clause) return input;
  ast::FromItem item{.node = pattern_table(clause, std::move(input)), .position = first(clause).position};
  if (auto* alias = rule->alias()) item.alias = {identifier(alias->identifier()), column_list(alias->columnList())};
  height.grow(item.position);
  return item;
}

ast::FromItem Builder::from_primary(G::FromPrimaryContext* rule) {
  const bool lateral = rule->LATERAL() != nullptr;
  ast::FromItem item{.position = first(rule).position};
  if (rule->qualifiedName()) {
    item.node = table_ref(rule);
  } else if (rule->subquery()) {
    item.node = ast::DerivedTable{subquery(rule->subquery()), lateral};
  } else if (rule->functionTable()) {
    item.node = function_table(rule->functionTable(), lateral);
  } else if (rule->windowTable()) {
    item.node = window_table(rule->windowTable());
  } else {
    item = from_item(rule->fromItem());
    if (!std::holds_alternative<ast::Join>(item.node) || item.alias) throw syntax_error(token(rule->CLOSE_BRACKET()));
  }

  if (auto* alias = rule->alias()) {
    item.alias = {identifier(alias->identifier()), column_list(alias->columnList())};
  } else if (rule->identifier() || rule->bareLabel()) {
    item.alias = {identifier(last(rule))};
  }
  return item;
}

ast::TableRef Builder::table_ref(G::FromPrimaryContext* rule) {
  ast::TableRef table{qualified_name(rule->qualifiedName()), optional_expr(rule->expr())};
  if (auto* sample = rule->tableSample()) {
    table.sample = share(ast::TableSample{identifier(sample->identifier()), expr(sample->expr())});
  }
  return table;
}

ast::FunctionTable Builder::function_table(G::FunctionTableContext* rule, bool lateral) {
  const bool with_ordinality = rule->ORDINALITY() != nullptr;
  if (rule->sqlValue()) return {sql_value(rule->sqlValue()), lateral, with_ordinality};
  const size_t position = first(rule).position;
  ast::QualifiedName name{.name = name_value(first(rule).text), .position = position};
  if (rule->qualifier()) name = qualified_name(rule->qualifier(), rule->label());
  return {{ast::Call{std::move(name)}, exprs(rule->exprs()), position}, lateral, with_ordinality};
}

ast::WindowTable Builder::window_table(G::WindowTableContext* rule) {
  ast::FromItem input;
  if (auto* name = rule->qualifiedName()) {
    input = {.node = ast::TableRef{qualified_name(name)}, .position = first(name).position};
  } else {
    input = {.node = ast::DerivedTable{subquery(rule->subquery())}, .position = first(rule->subquery()).position};
  }
  return {.kind = window_kind(first(rule)),
          .input = share(std::move(input)),
          .partition_by = rule->key ? std::vector{identifier(rule->key)} : column_list(rule->columnList()),
          .time_column = identifier(rule->time),
          .arguments = exprs(rule->exprs())};
}

}  // namespace freshet::syntax
