#include "planner/explain/growth.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "plan/forgetting.h"
#include "plan/reach.h"
#include "planner/algebra/nodes.h"
#include "planner/algebra/shapes.h"

namespace freshet::planner {
namespace {

using plan::AggregateCall;

bool keeps_values(const AggregateCall& call) { return call.distinct || call.kind == AggregateCall::Kind::Collect; }

/// Whether there is a longest match, in rows.
bool is_finite(const plan::Pattern& pattern) {
  using enum plan::Pattern::Kind;
  if (pattern.kind == Gap || (pattern.kind == Repetition && !pattern.max)) return false;
  return std::ranges::all_of(pattern.parts, is_finite);
}

bool has_start(const plan::Pattern& pattern) {
  return pattern.kind == plan::Pattern::Kind::Start || std::ranges::any_of(pattern.parts, has_start);
}

/// Whether a key needs state while no match is under way.
bool remembers_key(const plan::Match& match) {
  const auto reads_past = [](const plan::Slot& slot) {
    return slot.shift < 0 || slot.kind == plan::Slot::Kind::MatchNumber;
  };
  return has_start(match.pattern) || std::ranges::any_of(match.slots, reads_past);
}

class GrowthFinder {
 public:
  GrowthFinder(const Catalog& catalog, bool forgets) : catalog_(catalog), forgets_(forgets) {}

  /// Notes the operators from `node` down, and says whether its rows grow in number with a stream.
  bool visit(const Node& node) {
    if (const auto* op = as<plan::Scan>(node)) return grows(*catalog_.find(op->relation));
    if (const auto* op = as<plan::Reference>(node)) return shared_[op->id];
    if (const auto* op = as<plan::With>(node)) {
      shared_[op->id] = visit(node.inputs[0]);
      return visit(node.inputs[1]);
    }
    Inputs growing;
    for (const Node& input : node.inputs) growing.push_back(visit(input));
    if (std::ranges::count(growing, true) == 0) return false;
    std::visit([&](const auto& op) { check(op, node, growing); }, node.op);
    const auto* clock = as<plan::ClockFilter>(node);
    return !is_total(node) && !constant_limit(node) && !(clock != nullptr && clock->until);
  }

  std::vector<Growth> take() && { return std::move(found_); }

 private:
  using Inputs = std::vector<bool>;

  /// Each view is looked at once.
  bool grows(const Relation& relation) {
    if (!relation.query) return relation.kind == RelationKind::Stream && !relation.versions_of;
    if (!views_.contains(relation.id)) {
      GrowthFinder inner(catalog_, false);
      inner.views_ = std::move(views_);
      const bool result = inner.visit(*relation.query);
      views_ = std::move(inner.views_);
      views_[relation.id] = result;
    }
    return views_[relation.id];
  }

  void note(std::string_view name, std::string_view kept, std::string hint) {
    std::string message = fmt::format("the state of {} will grow without bound: it keeps {}", name, kept);
    if (std::ranges::count(found_, message, &Growth::message) == 0)
      found_.push_back({std::move(message), std::move(hint)});
  }

  /// For state that a state_ttl may free.
  void note_keys(const Node& node, std::string_view name, std::string_view kept, std::string_view remedy) {
    if (!plan::can_forget(node)) {
      note(name, kept,
           fmt::format("{}. A state_ttl does not help here: it needs keys, and rows that never change.", remedy));
    } else if (!forgets_) {
      note(name, kept, fmt::format("{}, or set state_ttl to forget idle keys.", remedy));
    }
  }

  void check(const plan::Aggregate& op, const Node& node, const Inputs& /*growing*/) {
    if (op.closes) return;
    const char* remedy = "Group by a window of the event time";
    if (op.key_count > 0)
      return note_keys(node, op.calls.empty() ? "DISTINCT" : "GROUP BY", "every key that it has seen", remedy);
    if (std::ranges::any_of(op.calls, keeps_values)) note("an aggregate", "every value", fmt::format("{}.", remedy));
  }

  void check(const plan::Join& op, const Node& node, const Inputs& growing) {
    const bool left = growing[0] && !op.left_expires;
    const bool right = growing[1] && !op.right_expires;
    if (!left && !right) return;
    note_keys(node, "a join", left && right ? "every row of both sides" : "every row of one side",
              growing[0] && growing[1] ? "Bound each side's event time by the other's, or join on equal windows"
                                       : "Join the table FOR SYSTEM_TIME AS OF the event's time");
  }

  void check(const plan::TemporalJoin& op, const Node& /*node*/, const Inputs& /*growing*/) {
    if (op.left_frontier && op.right_frontier) return;
    note("a temporal join", "every left row and every version", "Join AS OF a time that has a watermark.");
  }

  void check(const plan::LookupJoin& /*op*/, const Node& /*node*/, const Inputs& growing) {
    if (growing[1]) note("a lookup join", "every row that it may look up", "Look rows up in a table.");
  }

  void check(const plan::Window& op, const Node& node, const Inputs& /*growing*/) {
    if (op.closes) return;
    const char* remedy = "Partition by a window of the event time too";
    if (!op.settles)
      return note_keys(node, "a window function", "every row", "Order by the event time, partition by a window of it");
    const std::optional<plan::Reach> reach = plan::reach_of(node);
    if (!reach)
      return note_keys(node, "a window function", "every row, since a call may read its whole partition", remedy);
    if (!op.partition.empty() && reach->outlasts_time())
      note_keys(node, "a window function", "the last rows of every partition", remedy);
  }

  void check(const plan::TopN& op, const Node& node, const Inputs& /*growing*/) {
    const bool keeps_few = op.limit && node.inputs[0].properties.append_only;
    if (op.closes || (keeps_few && op.partition.empty())) return;
    note_keys(node, "top-N", keeps_few ? "the first rows of every partition" : "every row",
              "Partition by a window of the event time");
  }

  void check(const plan::Match& op, const Node& node, const Inputs& /*growing*/) {
    if (!op.partition.empty() && op.within && remembers_key(op)) {
      note_keys(node, "MATCH_RECOGNIZE", "what PREV, ^ or MATCH_NUMBER() needs of every key", "Do without those");
    }
    if (op.within || (op.partition.empty() && is_finite(op.pattern))) return;
    note_keys(node, "MATCH_RECOGNIZE", "an undecided match until a row of its key decides it",
              op.order.empty() ? "Order by the event time and add WITHIN" : "Add WITHIN to the pattern");
  }

  void check(const plan::Windows& op, const Node& /*node*/, const Inputs& /*growing*/) {
    if (op.windowing.kind == plan::Windowing::Kind::Session) check(op.windowing);
  }
  void check(const plan::WindowAggregate& op, const Node& /*node*/, const Inputs& /*growing*/) { check(op.windowing); }

  void check(const plan::Windowing& windowing) {
    if (!windowing.frontier)
      note("a window", "every window open", "Make the windows from a time that has a watermark.");
  }

  /// The others keep nothing, or only what a frontier or the clock frees.
  void check(const auto& /*op*/, const Node& /*node*/, const Inputs& /*growing*/) {}

  const Catalog& catalog_;
  bool forgets_;
  std::map<uint32_t, bool> shared_;
  std::map<RelationId, bool> views_;
  std::vector<Growth> found_;
};

}  // namespace

std::vector<Growth> unbounded_state(const plan::Node& query, const Catalog& catalog, bool forgets) {
  GrowthFinder finder(catalog, forgets);
  finder.visit(query);
  return std::move(finder).take();
}

}  // namespace freshet::planner
