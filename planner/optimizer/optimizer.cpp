#include "planner/optimizer/optimizer.h"

#include "planner/algebra/limits.h"
#include "planner/optimizer/fold.h"
#include "planner/optimizer/properties/properties.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

class Optimizer {
 public:
  Optimizer(Node& root, const Catalog& catalog, Lifetime lifetime, Emit emit)
      : root_(root), catalog_(catalog), lifetime_(lifetime), emit_(emit) {}

  void run() {
    check_plan_size(root_);
    dissolve_join_keys(root_);
    inline_shared();
    // As in PostgreSQL, a constant that fails is an error unless nothing reads it.
    prune_early();
    for_all_expressions(fold_constants);
    place_filters();
    // Fewer readers may be left of shared rows.
    if (inline_shared()) place_filters();
    choose_operators();

    if (emit_ != Emit::Changes) {
      derive();
      apply_emit(root_, emit_, catalog_);
    }
    derive();
    drop_needless_grouping(root_);
    prune_columns(root_, lifetime_);
    if (inline_shared()) prune_columns(root_, lifetime_);
    merge_operators(root_);
    check_plan_size(root_);
    for_all_expressions([](Expr& expr) { check_complexity(expr); });
    derive();
  }

 private:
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
    if (emit_ == Emit::Changes) prune_columns(root_, lifetime_);
  }

  void derive() { derive_properties(root_, catalog_, lifetime_); }

  void for_all_expressions(void (*visit)(Expr&)) {
    bottom_up(root_, [&](Node& node) { for_each_expression(node, visit); });
  }

  Node& root_;
  const Catalog& catalog_;
  Lifetime lifetime_;
  Emit emit_;
};

}  // namespace

Node optimize(Node root, const Catalog& catalog, Lifetime lifetime, Emit emit) {
  const Schema result = root.schema;
  Optimizer(root, catalog, lifetime, emit).run();
  for (size_t i = 0; i < result.size(); ++i) {
    root.schema[i].name = result[i].name;
    root.schema[i].type = result[i].type;
  }
  return root;
}

}  // namespace freshet::planner
