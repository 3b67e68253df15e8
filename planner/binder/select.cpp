#include <algorithm>

#include "planner/binder/grouping.h"
#include "planner/binder/query.h"
#include "planner/binder/select_list.h"
#include "planner/binder/window_calls.h"
#include "planner/binder/windows.h"

namespace freshet::planner {
namespace {

class SelectBinder {
 public:
  SelectBinder(Context& context, const Scope& scope, const ast::Select& select)
      : context_(context),
        scope_(scope),
        select_(select),
        grouping_(scope),
        windows_(context, scope, grouping_, select.windows),
        binder_(context, scope, {.grouping = &grouping_, .windows = &windows_, .allows_set_functions = true}) {}

  BoundQuery bind(Node rows, std::span<const ast::SortKey> order_by, std::span<const TypeId> wanted,
                  Records records) && {
    list_ = bind_select_list(context_, binder_, select_.items, wanted, records);
    std::vector<planned::ColumnOrigin> origins = list_.origins(scope_);
    std::optional<Typed> having;
    if (select_.having) {
      ExpressionBinder binder(context_, scope_, {.name = "HAVING", .grouping = &grouping_});
      having = {binder.bind_condition(*select_.having, "HAVING"), start_of(*select_.having)};
    }
    for (const ast::SortKey& key : order_by) bind_sort_key(key);
    grouping_.use_sets(expand_grouping_sets(select_, [&](const ast::Expr& item) { return bind_group_item(item); }));
    std::optional<plan::TopN> distinct_on = bind_distinct_on();

    if (having || !select_.group_by.empty() || grouping_.has_aggregates()) {
      rows = group(std::move(rows), std::move(having));
    } else if (order_by.empty() && !select_.distinct && context_.lifetime == Lifetime::Once) {
      inherit_order_of_view();
    }
    rows = windows_.build(std::move(rows));

    std::vector<Expr> columns;
    std::vector<size_t> positions;
    for (Typed& column : list_.columns) {
      refuse_ungrouped_window(column.expr, column.position);
      windows_.resolve(column.expr);
      derive_nullability(column.expr, rows.schema);
      columns.push_back(std::move(column.expr));
      if (positions.size() < list_.names.size()) positions.push_back(column.position);
    }
    rows = project(std::move(rows), std::move(columns), list_.names);
    if (distinct_on) {
      rows = top_n(std::move(rows), std::move(*distinct_on));
    } else if (select_.distinct) {
      rows = aggregate(std::move(rows), list_.names.size(), {});
    }
    return {std::move(rows), std::move(positions), {.keys = std::move(order_)}, std::move(origins)};
  }

 private:
  /// Repeats count too, since each costs a search of the select list.
  static void count_item(size_t& count, std::string_view clause, size_t position) {
    if (++count <= kMaxResultColumns) return;
    throw error_at(position, sqlstate::kTooManyColumns, "{} can have at most {} items", clause, kMaxResultColumns);
  }

  Node group(Node rows, std::optional<Typed> having) {
    const auto regroup = [&](Expr& value, size_t position) { grouping_.regroup(value, position); };
    for (Typed& column : list_.columns) grouping_.regroup_result(column);
    windows_.for_each_input(regroup);
    if (having) regroup(having->expr, having->position);
    rows = std::move(grouping_).build(std::move(rows));
    if (!having) return rows;
    derive_nullability(having->expr, rows.schema);
    return filter(std::move(rows), std::move(having->expr));
  }

  /// The column for an item of ORDER BY or DISTINCT ON, which is added if need be.
  uint32_t column_for(const ast::Expr& item, std::string_view clause) {
    std::optional<size_t> column = list_.find(item, clause);
    if (!column) column = list_.include({resolve_unknown(context_, binder_.bind(item)), start_of(item)});
    return static_cast<uint32_t>(*column);
  }

  void bind_sort_key(const ast::SortKey& key) {
    count_item(sort_items_, "ORDER BY", key.expr.position);
    const uint32_t column = column_for(key.expr, "ORDER BY");
    if (select_.distinct && select_.distinct_on.empty() && column >= list_.names.size()) {
      throw error_at(start_of(key.expr), sqlstate::kInvalidColumnReference,
                     "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
    }
    if (std::ranges::count(order_, column, &plan::SortKey::column) > 0) return;
    order_.push_back({column, key.descending, key.nulls_first.value_or(key.descending)});
  }

  std::optional<plan::TopN> bind_distinct_on() {
    if (select_.distinct_on.empty()) return std::nullopt;
    plan::TopN first{.limit = 1};
    size_t count = 0;
    for (const ast::Expr& item : select_.distinct_on) {
      count_item(count, "DISTINCT ON", item.position);
      first.partition.push_back(column_for(item, "DISTINCT ON"));
    }
    const auto rest = std::ranges::find_if(
        order_, [&](const plan::SortKey& key) { return std::ranges::count(first.partition, key.column) == 0; });
    first.order.assign(rest, order_.end());
    for (size_t i = 0; i < count && rest != order_.end(); ++i) {
      if (std::ranges::count(order_.begin(), rest, first.partition[i], &plan::SortKey::column) > 0) continue;
      throw error_at(start_of(select_.distinct_on[i]), sqlstate::kInvalidColumnReference,
                     "SELECT DISTINCT ON expressions must match initial ORDER BY expressions");
    }
    return first;
  }

  KeySet bind_group_item(const ast::Expr& item) {
    count_item(group_items_, "GROUP BY", item.position);
    KeySet set;
    // Here, unlike in ORDER BY, an input column hides a result column of the same name.
    const std::string* name = bare_name(item);
    if (name == nullptr || !scope_.has_column(*name)) {
      if (const std::optional<size_t> column = list_.find(item, "GROUP BY")) {
        grouping_.refuse_calls(list_.columns[*column], "GROUP BY");
        return set.set(grouping_.add_key(list_.columns[*column].expr, item.position));
      }
    }
    ExpressionBinder binder(context_, scope_, {.name = "GROUP BY", .allows_set_functions = true});
    std::vector<Expr> keys = bind_group_window(context_, binder, item);
    if (keys.empty()) keys.push_back(resolve_unknown(context_, binder.bind(item)));
    for (Expr& key : keys) set.set(grouping_.add_key(std::move(key), item.position));
    return set;
  }

  /// A view's ORDER BY is the default order of a SELECT that reads only that view.
  void inherit_order_of_view() {
    if (scope_.ranges.size() != 1 || !scope_.ranges[0].relation) return;
    for (plan::SortKey key : scope_.ranges[0].relation->order) {
      key.column = static_cast<uint32_t>(list_.include({column_of(scope_.row, key.column)}));
      order_.push_back(key);
    }
  }

  Context& context_;
  const Scope& scope_;
  const ast::Select& select_;
  Grouping grouping_;
  WindowCalls windows_;
  ExpressionBinder binder_;
  SelectList list_;
  std::vector<plan::SortKey> order_;
  size_t sort_items_ = 0;
  size_t group_items_ = 0;
};

}  // namespace

BoundQuery bind_select(Context& context, Source source, const ast::Select& select,
                       std::span<const ast::SortKey> order_by, std::span<const TypeId> wanted, Records records) {
  // The binder may simplify what cannot be NULL, but a grouping set makes any key NULL.
  if (has_grouping_sets(select)) source.scope.row = all_nullable(std::move(source.scope.row));
  return SelectBinder(context, source.scope, select).bind(std::move(source.rows), order_by, wanted, records);
}

}  // namespace freshet::planner
