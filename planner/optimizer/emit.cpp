#include "planner/optimizer/emit.h"

#include <fmt/core.h>

#include "planner/algebra/shapes.h"
#include "planner/optimizer/properties/frontiers.h"
#include "planner/optimizer/time/rewrites.h"

namespace freshet::planner {
namespace {

bool allows_lateness(const plan::Frontier& frontier, const Catalog& catalog) {
  bool allows = false;
  plan::walk(frontier.bound, [&](const Expr& part) {
    const RelationPtr relation = part.kind == Expr::Kind::Watermark ? catalog.find(part.index) : nullptr;
    allows |= relation != nullptr && relation->event_time->allowed_lateness > 0;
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
    if (as<plan::ClockFilter>(*node) != nullptr) {
      return std::move(error)
          .with_detail("Its rows come and go as the clock moves.")
          .with_hint("Use a window instead of now(), or leave EMIT out.");
    }
    grouped |= as<plan::Aggregate>(*node) != nullptr;
    const bool is_windowed = as<plan::Windows>(*node) != nullptr || as<plan::WindowAggregate>(*node) != nullptr;
    if (is_windowed && !node->inputs[0].properties.frontiers.empty()) {
      return std::move(error)
          .with_detail("The time that its windows are made from has no watermark.")
          .with_hint("Make them from the event time, or leave EMIT out.");
    }
    if (as<plan::Aggregate>(*node) == nullptr && !is_windowed && !is_row_by_row(*node)) {
      return std::move(error)
          .with_detail("A later row may change any result of one of its joins, set operations or window functions.")
          .with_hint(
              "Join by a window or an interval of the event times, partition by a window, let frames look only back in "
              "event time, or leave EMIT out.");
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

/// Each row of a full join has the time of one side at least. Gives the rows with that as a last column, and its
/// frontier.
std::optional<plan::Frontier> add_either_time(Node& node) {
  const auto* op = as<plan::Join>(node);
  if (op == nullptr || op->kind != plan::Join::Kind::Full || !op->left_expires || !op->right_expires)
    return std::nullopt;
  const auto& [left, left_bound] = *op->left_expires;
  const auto& [right, right_bound] = *op->right_expires;
  std::optional<Expr> bound = lesser_bound(left_bound, right_bound);
  if (!bound || node.inputs[0].schema[left].nullable || node.inputs[1].schema[right].nullable) return std::nullopt;
  const auto width = static_cast<uint32_t>(node.schema.size());
  Expr time = either_time(column_of(node.schema, left), column_of(node.schema, node.inputs[0].schema.size() + right));
  node = append_columns(std::move(node), list_of(std::move(time)));
  return plan::Frontier{width, std::move(*bound)};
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

  if (auto* windows = as<plan::WindowAggregate>(*source);
      windows != nullptr && windows->windowing.frontier &&
      until(*windows->windowing.frontier) == plan::Hold::Until::Horizon) {
    windows->final_only = true;
    return;
  }

  // The select list may have left the time out, so look below it too. Rows that never change wait for their window.
  for (Node* node = &root;; node = &node->inputs.back()) {
    const Grain grain = node->properties.append_only ? Grain::Coarsest : Grain::Finest;
    if (const std::optional<plan::Frontier> frontier =
            choose_frontier(*node, positions_from(0, node->schema.size()), grain)) {
      // A match is final when it shows, which may be before the progress of its pattern passes it.
      if (as<plan::Match>(*source) != nullptr && frontier->bound.kind == Expr::Kind::Watermark) return;
      *node = on_top(std::move(*node), plan::Hold{*frontier, until(*frontier)});
      return;
    }
    if (node == source) break;
  }
  if (const std::optional<plan::Frontier> time = add_either_time(*source)) {
    *source = first_columns(on_top(std::move(*source), plan::Hold{*time, until(*time)}), time->column);
    return;
  }
  // With no time to wait for, a row that never changes is final as it arrives.
  if (!root.properties.append_only) throw never_final(root, emit, catalog);
}

}  // namespace freshet::planner
