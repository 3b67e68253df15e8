#include "planner/optimizer/optimizer.h"

#include "planner/algebra/limits.h"
#include "planner/algebra/shapes.h"
#include "planner/optimizer/fold.h"
#include "planner/optimizer/properties/properties.h"
#include "planner/optimizer/rewrites.h"
#include "planner/optimizer/time/rewrites.h"
#include "planner/windows/windowing.h"

namespace freshet::planner {
namespace {

class Optimizer {
 public:
  Optimizer(Node& root, const Catalog& catalog, Lifetime lifetime, ViewOptions options)
      : root_(root), catalog_(catalog), lifetime_(lifetime), options_(options) {}

  void run() {
    const Schema result = root_.schema;
    check_plan_size(root_);
    dissolve_join_keys(root_);
    inline_shared();
    const bool has_arrival = thread_arrival(root_, catalog_, lifetime_);
    check_plan_size(root_);
    if (is_view()) {
      number_matches(root_, options_.id.value_or(catalog_.next_id()));
      // A pattern with no order keeps a column that nothing else may read, for its frontier.
      derive();
    }
    // As in PostgreSQL, a constant that fails is an error unless nothing reads it.
    prune_early();
    for_all_expressions(fold_constants);
    if (is_view()) {
      derive();
      use_clock_filters(root_);
    }
    place_filters();
    // Fewer readers may be left of shared rows.
    if (inline_shared()) place_filters();
    choose_operators();
    derive();
    if (is_view()) settle_view();
    // It would turn a change that replaces a row with an equal one into two.
    if (has_arrival && !root_.properties.append_only) root_ = first_columns(std::move(root_), result.size());
    drop_needless_grouping(root_);
    prune_columns(root_, lifetime_);
    if (inline_shared()) prune_columns(root_, lifetime_);
    merge_operators(root_);
    check_plan_size(root_);
    for_all_expressions([](Expr& expr) { check_complexity(expr); });
    derive();
    for (size_t i = 0; i < result.size(); ++i) {
      root_.schema[i].name = result[i].name;
      root_.schema[i].type = result[i].type;
    }
    if (is_view()) share_repeated_rows(root_);
  }

 private:
  bool is_view() const { return lifetime_ == Lifetime::Maintained; }

  void settle_view() {
    complete_full_join_times(root_);
    derive();
    check_maintainable(root_);
    if (options_.emit == Emit::Changes) return;
    apply_emit(root_, options_.emit, catalog_);
    derive();
    // What is forgotten depends on when rows come.
    if (!options_.forgets) finalize_below_hold(root_, [this] { derive(); });
  }

  void place_filters() {
    derive();
    for_all_expressions(fold_null_tests);
    push_down_filters(root_);
    check_plan_size(root_);
    drop_empty_inputs(root_);
    prune_early();
  }

  void choose_operators() {
    merge_operators(root_);
    derive();
    fuse_window_aggregates(root_);
    reduce_window_keys(root_);
    find_top_n(root_);
    derive();
    order_joins(root_);
    find_join_keys(root_);
    if (lifetime_ == Lifetime::Once) use_lookups(root_, catalog_);
    check_plan_size(root_);
  }

  bool inline_shared() {
    const bool has_inlined = inline_shared_rows(root_);
    check_plan_size(root_);
    return has_inlined;
  }

  /// EMIT may need a time that the select list leaves out.
  void prune_early() {
    if (options_.emit == Emit::Changes) prune_columns(root_, lifetime_);
  }

  void derive() { derive_properties(root_, catalog_, lifetime_, options_.forgets); }

  void for_all_expressions(void (*visit)(Expr&)) {
    bottom_up(root_, [&](Node& node) { for_each_expression(node, visit); });
  }

  Node& root_;
  const Catalog& catalog_;
  Lifetime lifetime_;
  ViewOptions options_;
};

}  // namespace

Node optimize(Node root, const Catalog& catalog) {
  Optimizer(root, catalog, Lifetime::Once, {}).run();
  return root;
}

ViewPlan optimize_view(Node root, const Catalog& catalog, ViewOptions options) {
  const auto width = static_cast<uint32_t>(root.schema.size());
  Optimizer(root, catalog, Lifetime::Maintained, options).run();
  if (root.schema.size() == width) return {std::move(root)};
  root.schema[width].name.clear();
  return {std::move(root), width};
}

}  // namespace freshet::planner
