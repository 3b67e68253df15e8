#include "planner/optimizer/emit.h"

#include <fmt/core.h>

#include "planner/optimizer/properties/frontiers.h"

namespace freshet::planner {
namespace {

bool allows_lateness(const plan::Frontier& frontier, const Catalog& catalog) {
  bool allows = false;
  plan::walk(frontier.bound, [&](const Expr& part) {
    if (part.kind == Expr::Kind::Watermark) allows |= catalog.find(part.index)->event_time->allowed_lateness > 0;
  });
  return allows;
}

bool is_row_by_row(const Node& node) {
  return as<plan::Filter>(node) != nullptr || as<plan::Project>(node) != nullptr || as<plan::With>(node) != nullptr;
}

/// Finds where event time is lost on the way up to `root`.
Error never_final(const Node& root, Emit emit, const Catalog& catalog) {
  Error error(sqlstate::kInvalidObjectDefinition,
              fmt::format("EMIT {} needs rows that become final, and those of this query never do",
                          emit == Emit::Final ? "FINAL" : "ON WINDOW CLOSE"));
  bool grouped = false;
  const Node* node = &root;
  for (; !node->inputs.empty() && node->properties.frontiers.empty(); node = &node->inputs.back()) {
    grouped |= as<plan::Aggregate>(*node) != nullptr;
    if (as<plan::Aggregate>(*node) == nullptr && !is_row_by_row(*node)) {
      return std::move(error)
          .with_detail("A later row may change any result of one of its joins, set operations or window functions.")
          .with_hint("Join or partition by a window of the event time, or leave EMIT out.");
    }
  }
  const auto* source = as<plan::Scan>(*node);
  if (source == nullptr || (grouped && !node->properties.frontiers.empty())) {
    return std::move(error)
        .with_detail("The query does not group by a window of the event time, so any later row may change a group.")
        .with_hint("Group by the window_start of TUMBLE, or by date_trunc or date_bin of the event time.");
  }
  const RelationPtr relation = catalog.find(source->relation);
  return std::move(error)
      .with_detail(fmt::format("No column of {} \"{}\" has a watermark.", kind_name(relation->kind), relation->name))
      .with_hint("Read a stream that has a WATERMARK clause, or leave EMIT out.");
}

}  // namespace

void apply_emit(Node& root, Emit emit, const Catalog& catalog) {
  if (emit == Emit::Changes) return;
  const auto until = [&](const plan::Frontier& frontier) {
    const bool early = emit == Emit::OnWindowClose && allows_lateness(frontier, catalog);
    return early ? plan::Hold::Until::Watermark : plan::Hold::Until::Horizon;
  };

  // An aggregate has its groups in hand already, so it can keep them back at no cost.
  Node* source = &root;
  while (is_row_by_row(*source)) source = &source->inputs.back();
  if (auto* grouping = as<plan::Aggregate>(*source); grouping != nullptr && grouping->closes) {
    const plan::Frontier closes = *grouping->closes;
    if (until(closes) == plan::Hold::Until::Horizon) {
      grouping->final_only = true;
    } else {
      *source = on_top(std::move(*source), plan::Hold{closes, plan::Hold::Until::Watermark});
    }
    return;
  }

  // The select list may have left the time out, so look below it too. Rows that never change wait for their window.
  for (Node* node = &root;; node = &node->inputs.back()) {
    const Grain grain = node->properties.append_only ? Grain::Coarsest : Grain::Finest;
    if (const std::optional<plan::Frontier> frontier = choose_frontier(*node, node->schema.size(), grain)) {
      *node = on_top(std::move(*node), plan::Hold{*frontier, until(*frontier)});
      return;
    }
    if (node == source) break;
  }
  // With no time to wait for, a row that never changes is final as it arrives.
  if (!root.properties.append_only) throw never_final(root, emit, catalog);
}

}  // namespace freshet::planner
