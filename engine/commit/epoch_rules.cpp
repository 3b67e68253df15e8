#include "engine/commit/epoch_rules.h"

#include <algorithm>

#include "engine/system_relations.h"

namespace freshet {
namespace {

template <class... Ops>
bool is_any_of(const plan::Node& node) {
  return (std::holds_alternative<Ops>(node.op) || ...);
}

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
  for (auto item = catalog.relations().rbegin(); item != catalog.relations().rend(); ++item) {
    const Relation& view = *item->second;
    if (!view.query) continue;
    clock_matters = clock_matters || view.state_ttl || view.row_retention || waits_for_clock(*view.query);
    LookupFinder(looked_up).visit(*view.query, looked_up.contains(view.id));
  }
}

bool reads_clock_filter(const plan::Node& root, const Catalog& catalog) {
  return std::ranges::any_of(upstream_relations(root, catalog),
                             [](const RelationPtr& input) { return input->query && has_clock_filter(*input->query); });
}

}  // namespace freshet
