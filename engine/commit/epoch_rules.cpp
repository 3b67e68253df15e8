#include "engine/commit/epoch_rules.h"

#include <algorithm>

#include "catalog/flow_order.h"
#include "engine/system_relations.h"

namespace freshet {
namespace {

bool has_clock_filter(const plan::Node& node) {
  return is_any_of<plan::ClockFilter>(node) || std::ranges::any_of(node.inputs, has_clock_filter);
}

bool has_clock_frontier(const plan::Node& node) {
  bool found = false;
  for (const plan::Frontier& frontier : node.properties.frontiers) {
    plan::walk(frontier.bound, [&](const plan::Expr& part) {
      found |= part.kind == plan::Expr::Kind::Watermark && part.index == plan::kClockId;
    });
  }
  return found;
}

bool waits_for_clock(const plan::Node& node) {
  using namespace plan;
  const bool passes_rows_on = is_any_of<Filter, Project, Union, Repeat, Expand, With, LookupJoin>(node);
  return is_any_of<ClockFilter>(node) || std::ranges::any_of(node.inputs, [&](const Node& input) {
           return (!passes_rows_on && has_clock_frontier(input)) || waits_for_clock(input);
         });
}

/// Whether a row of a later commit always has a greater arrival. With `merges`, that may be across streams.
bool keeps_arrival_order(const plan::Node& node, const Catalog& catalog, bool merges) {
  using namespace plan;
  const auto keeps = [&](const Node& input) { return keeps_arrival_order(input, catalog, merges); };
  if (const auto* scan = std::get_if<Scan>(&node.op)) {
    const RelationPtr relation = catalog.find(scan->relation);
    return relation->query ? relation->arrival && keeps(*relation->query) : relation->arrival.has_value();
  }
  if (is_any_of<Union>(node)) return merges && std::ranges::all_of(node.inputs, keeps);
  return is_any_of<Filter, Project, LookupJoin>(node) && keeps(node.inputs[0]);
}

bool needs_single_commits(const plan::Node& node, const Catalog& catalog) {
  // With no order, a pattern takes rows as the steps of an epoch bring them, and those mix the streams.
  const auto* match = std::get_if<plan::Match>(&node.op);
  if (match != nullptr && match->order.size() <= 1 &&
      !keeps_arrival_order(node.inputs[0], catalog, !match->order.empty()))
    return true;
  return std::ranges::any_of(node.inputs,
                             [&](const plan::Node& input) { return needs_single_commits(input, catalog); });
}

class LookupFinder {
 public:
  explicit LookupFinder(std::set<RelationId>& found) : found_(found) {}

  void visit(const plan::Node& node, bool looked_up) {
    if (const auto* scan = std::get_if<plan::Scan>(&node.op); scan != nullptr && looked_up) {
      found_.insert(scan->relation);
    } else if (const auto* reference = std::get_if<plan::Reference>(&node.op); reference != nullptr && looked_up) {
      references_.insert(reference->id);
    } else if (const auto* with = std::get_if<plan::With>(&node.op)) {
      visit(node.inputs[1], looked_up);
      visit(node.inputs[0], references_.contains(with->id));
    } else {
      for (size_t i = 0; i < node.inputs.size(); ++i) {
        visit(node.inputs[i], looked_up || (i == 1 && is_any_of<plan::LookupJoin>(node)));
      }
    }
  }

 private:
  std::set<RelationId>& found_;
  std::set<uint32_t> references_;
};

}  // namespace

EpochRules::EpochRules(const Catalog& catalog) {
  // Backwards, so that each view comes before its inputs.
  const std::vector<RelationPtr> order = in_flow_order(catalog);
  for (auto item = order.rbegin(); item != order.rend(); ++item) {
    const Relation& view = **item;
    if (!view.query) continue;
    clock_matters = clock_matters || view.state_ttl || view.row_retention || waits_for_clock(*view.query);
    LookupFinder(looked_up).visit(*view.query, looked_up.contains(view.id));
    if (taken_by_commit.contains(view.id) || needs_single_commits(*view.query, catalog)) {
      for (const RelationId input : plan::scanned_relations(*view.query)) taken_by_commit.insert(input);
    }
  }
}

bool reads_clock_filter(const plan::Node& root, const Catalog& catalog) {
  return std::ranges::any_of(upstream_relations(root, catalog),
                             [](const RelationPtr& input) { return input->query && has_clock_filter(*input->query); });
}

}  // namespace freshet
