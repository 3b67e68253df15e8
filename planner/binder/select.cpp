#include <algorithm>

#include "planner/binder/grouping.h"
#include "planner/binder/query.h"
#include "planner/binder/select_list.h"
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
        binder_(context, scope, {.grouping = &grouping_}) {}

  BoundQuery bind(Node rows, std::span<const ast::SortKey> order_by, std::span<const TypeId> wanted) && {
    list_ = bind_select_list(context_, binder_, scope_, select_.items, wanted);
    std::optional<Typed> having;
    if (select_.having) having = {binder_.bind_condition(*select_.having, "HAVING"), start_of(*select_.having)};
    for (const ast::SortKey& key : order_by) bind_sort_key(key);
    for (const ast::Expr& item : select_.group_by) bind_group_item(item);

    if (having || !select_.group_by.empty() || grouping_.has_aggregates()) {
      for (Typed& column : list_.columns) grouping_.regroup(column);
      if (having) grouping_.regroup(*having);
      rows = std::move(grouping_).build(std::move(rows));
      if (having) rows = filter(std::move(rows), std::move(having->expr));
    } else if (order_by.empty() && !select_.distinct && context_.lifetime == Lifetime::Once) {
      inherit_order_of_view();
    }

    std::vector<Expr> columns;
    std::vector<size_t> positions;
    for (Typed& column : list_.columns) {
      columns.push_back(std::move(column.expr));
      if (positions.size() < list_.names.size()) positions.push_back(column.position);
    }
    rows = project(std::move(rows), std::move(columns), list_.names);
    if (select_.distinct) rows = aggregate(std::move(rows), list_.names.size(), {});
    return {std::move(rows), std::move(positions), {.keys = std::move(order_)}};
  }

 private:
  /// Repeats count too, since each costs a search of the select list.
  static void count_item(size_t& count, std::string_view clause, size_t position) {
    if (++count <= kMaxResultColumns) return;
    throw error_at(position, sqlstate::kTooManyColumns, "{} can have at most {} items", clause, kMaxResultColumns);
  }

  void bind_sort_key(const ast::SortKey& key) {
    count_item(sort_items_, "ORDER BY", key.expr.position);
    std::optional<size_t> column = list_.find(key.expr, "ORDER BY");
    if (!column) column = list_.include({resolve_unknown(context_, binder_.bind(key.expr)), start_of(key.expr)});
    if (select_.distinct && *column >= list_.names.size()) {
      throw error_at(start_of(key.expr), sqlstate::kInvalidColumnReference,
                     "for SELECT DISTINCT, ORDER BY expressions must appear in select list");
    }
    if (std::ranges::count(order_, *column, &plan::SortKey::column) > 0) return;
    order_.push_back({static_cast<uint32_t>(*column), key.descending, key.nulls_first.value_or(key.descending)});
  }

  void bind_group_item(const ast::Expr& item) {
    const auto* row = item.as<ast::Row>();
    const auto* set = item.as<ast::GroupingSet>();
    if ((row != nullptr && !row->keyword) || (set != nullptr && set->kind == ast::GroupingSet::Kind::Empty)) {
      for (const ast::Expr& part : item.operands) bind_group_item(part);
      return;
    }
    count_item(group_items_, "GROUP BY", item.position);
    // Here, unlike in ORDER BY, an input column hides a result column of the same name.
    const std::string* name = bare_name(item);
    if (name == nullptr || !scope_.has_column(*name)) {
      if (const std::optional<size_t> column = list_.find(item, "GROUP BY")) {
        grouping_.refuse_aggregates(list_.columns[*column], "GROUP BY");
        return grouping_.add_key(list_.columns[*column].expr, item.position);
      }
    }
    ExpressionBinder binder(context_, scope_, {.name = "GROUP BY"});
    std::vector<Expr> keys = bind_group_window(context_, binder, item);
    if (keys.empty()) keys.push_back(resolve_unknown(context_, binder.bind(item)));
    for (Expr& key : keys) grouping_.add_key(std::move(key), item.position);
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
  ExpressionBinder binder_;
  SelectList list_;
  std::vector<plan::SortKey> order_;
  size_t sort_items_ = 0;
  size_t group_items_ = 0;
};

}  // namespace

BoundQuery bind_select(Context& context, Source source, const ast::Select& select,
                       std::span<const ast::SortKey> order_by, std::span<const TypeId> wanted) {
  if (!select.distinct_on.empty()) {
    throw unsupported("DISTINCT ON", "Use GROUP BY with min or max.").at(start_of(select.distinct_on[0]));
  }
  if (!select.windows.empty()) {
    throw unsupported("a WINDOW clause", "Use GROUP BY, with TUMBLE for time windows.")
        .at(select.windows[0].name.position);
  }
  return SelectBinder(context, source.scope, select).bind(std::move(source.rows), order_by, wanted);
}

}  // namespace freshet::planner
