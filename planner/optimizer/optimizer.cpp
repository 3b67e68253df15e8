#include "planner/optimizer/optimizer.h"

#include "planner/optimizer/fold.h"
#include "planner/optimizer/properties.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

void for_all_expressions(Node& root, void (*visit)(Expr&)) {
  bottom_up(root, [&](Node& node) { for_each_expression(node, visit); });
}

void simplify(Node& root) {
  push_down_filters(root);
  merge_projections(root);
  for_all_expressions(root, fold_constants);
  reduce_window_keys(root);
}

}  // namespace

Node optimize(Node root, const Catalog& catalog, Lifetime lifetime, Emit emit) {
  const Schema result = root.schema;
  if (emit != Emit::Changes) {
    // Before pruning, which would drop a time that the select list leaves out.
    simplify(root);
    derive_properties(root, catalog, lifetime);
    apply_emit(root, emit, catalog);
  }
  prune_columns(root);
  simplify(root);
  // Folding may have left conditions that are just TRUE.
  push_down_filters(root);
  if (lifetime == Lifetime::Once) use_key_lookups(root, catalog);
  prune_columns(root);
  merge_projections(root);
  for_all_expressions(root, [](Expr& expr) { check_complexity(expr); });

  derive_properties(root, catalog, lifetime);
  for (size_t i = 0; i < result.size(); ++i) {
    root.schema[i].name = result[i].name;
    root.schema[i].type = result[i].type;
  }
  return root;
}

}  // namespace freshet::planner
