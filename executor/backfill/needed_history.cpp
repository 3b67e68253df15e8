#include "executor/backfill/needed_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "common/overloaded.h"
#include "executor/steps.h"
#include "plan/timing.h"

namespace freshet {
namespace {

using plan::Node;
using Scans = std::set<const plan::Scan*>;

void add_scans(const Node& node, Scans& scans) {
  if (const auto* scan = std::get_if<plan::Scan>(&node.op)) scans.insert(scan);
  for (const Node& input : node.inputs) add_scans(input, scans);
}

/// Removes the scans whose rows reach `node` through operators that keep nothing of them.
void remove_passing(const Node& node, Scans& scans) {
  if (const auto* scan = std::get_if<plan::Scan>(&node.op)) scans.erase(scan);
  if (is_any_of<plan::LookupJoin>(node)) remove_passing(node.inputs[0], scans);
  if (is_any_of<plan::With>(node)) remove_passing(node.inputs[1], scans);
  if (!is_any_of<plan::Filter, plan::Project, plan::Union, plan::Repeat, plan::Expand>(node)) return;
  for (const Node& input : node.inputs) remove_passing(input, scans);
}

/// When an operator has done with a row of one input: once its column, plus `reach`, is below the frontier.
struct Lifespan {
  plan::Frontier frontier;
  int64_t reach = 0;
};

std::optional<Lifespan> lifespan_of(const std::optional<plan::Frontier>& frontier, int64_t reach = 0) {
  return frontier ? std::optional(Lifespan{*frontier, reach}) : std::nullopt;
}

std::optional<Lifespan> lifespan_in_windows(const plan::Windowing& windows) {
  using enum plan::Windowing::Unit;
  if (windows.kind == plan::Windowing::Kind::Session) return std::nullopt;
  if (windows.unit == Microseconds) return lifespan_of(windows.frontier, windows.size);
  // One day more, for daylight saving.
  return lifespan_of(windows.frontier, (windows.size * (windows.unit == Months ? 31 : 1) + 1) * kMicrosPerDay);
}

std::optional<Lifespan> lifespan_in(const Node& node, size_t input) {
  const auto of_match = [](const plan::Match& op) {
    const bool looks_back = std::ranges::any_of(op.slots, [](const plan::Slot& slot) { return slot.shift < 0; });
    return op.within && !looks_back ? lifespan_of(op.frontier, *op.within) : std::nullopt;
  };
  return std::visit(
      Overloaded{[](const plan::Hold& op) { return lifespan_of(op.frontier); },
                 [](const plan::WindowAggregate& op) { return lifespan_in_windows(op.windowing); },
                 [&](const plan::Join& op) { return lifespan_of(input == 0 ? op.left_expires : op.right_expires); },
                 of_match,
                 [](const auto& op) -> std::optional<Lifespan> {
                   if constexpr (requires { op.closes; }) return lifespan_of(op.closes);
                   return std::nullopt;
                 }},
      node.op);
}

/// Whether what an operator gives from now on is free of the rows that have expired from the streams that pass straight
/// into one of its inputs.
bool has_outlived(const Node& node, size_t input, const Snapshot& snapshot) {
  const std::optional<Lifespan> lifespan = lifespan_in(node, input);
  const plan::Frontier* column =
      lifespan ? plan::find_frontier(node.inputs[input], lifespan->frontier.column) : nullptr;
  if (column == nullptr) return false;

  // The column is a monotone function of the event time, and its frontier is that same function of the watermark.
  const std::set<RelationId> watched = plan::watched_progress(node.inputs[input]);
  int64_t latest = kTimeMinusInfinity;
  for (const RelationId id : plan::scanned_relations(node.inputs[input])) {
    const Relation& stream = *snapshot.catalog->find(id);
    if (stream.kind != RelationKind::Stream) continue;
    // A stream knows the latest of its expired rows by one kind of time only.
    if (stream.event_time ? watched.contains(plan::kClockId) : !stream.processing_time) return false;
    latest = std::max(latest, snapshot.state(id).stream.status.latest_expired);
  }
  const Step then{.progress = [&](RelationId /*id*/) { return Progress{latest, latest}; }};
  const Step present{.progress = [&](RelationId id) {
    if (id == plan::kClockId) return progress_at({}, snapshot.state(id).stream.status.watermark);
    const RelationPtr stream = snapshot.catalog->find(id);  // None for the progress of a pattern.
    return stream != nullptr ? progress_at(*stream, snapshot.state(id).stream.status.watermark) : Progress{};
  }};
  return Int128{then.bound(*column, &Progress::horizon)} + lifespan->reach <
         present.bound(lifespan->frontier, &Progress::horizon);
}

size_t count_references(const Node& node, uint32_t id) {
  const auto* reference = std::get_if<plan::Reference>(&node.op);
  size_t count = reference != nullptr && reference->id == id ? 1 : 0;
  for (const Node& input : node.inputs) count += count_references(input, id);
  return count;
}

/// `reached` gets the id of each Reference that it comes to.
void remove_outlived(const Node& node, const Snapshot& snapshot, Scans& scans, std::multiset<uint32_t>& reached) {
  if (const auto* reference = std::get_if<plan::Reference>(&node.op)) reached.insert(reference->id);
  if (const auto* with = std::get_if<plan::With>(&node.op)) {
    remove_outlived(node.inputs[1], snapshot, scans, reached);
    if (reached.count(with->id) == count_references(node.inputs[1], with->id))
      remove_outlived(node.inputs[0], snapshot, scans, reached);
    return;
  }
  // Through these, the end of a row's effect is the end of it in the result. Others may remember what it led to.
  const bool is_transparent =
      is_any_of<plan::Filter, plan::Project, plan::Union, plan::Repeat, plan::Expand, plan::Hold>(node);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (has_outlived(node, i, snapshot)) {
      Scans all;
      add_scans(node.inputs[i], all);
      Scans remembered = all;
      remove_passing(node.inputs[i], remembered);
      for (const plan::Scan* scan : all) {
        const bool is_stream = snapshot.catalog->find(scan->relation)->kind == RelationKind::Stream;
        if (is_stream && !remembered.contains(scan)) scans.erase(scan);
      }
    }
    if (is_transparent || (i == 0 && is_any_of<plan::LookupJoin>(node))) {
      remove_outlived(node.inputs[i], snapshot, scans, reached);
    }
  }
}

}  // namespace

Scans scans_of_history(const Relation& view, const Catalog& catalog) {
  Scans scans;
  if (view.sink && !view.sink->snapshot) return scans;
  add_scans(*view.query, scans);
  // What the old query still keeps back is for the new one to give.
  if (view.build && view.build->continues && !plan::waits_for_watermark(*catalog.find(*view.build->replaces)->query)) {
    remove_passing(*view.query, scans);
  }
  return scans;
}

std::vector<RelationPtr> inputs_lacking_history(const Relation& view, const Snapshot& snapshot) {
  Scans scans = scans_of_history(view, *snapshot.catalog);
  if (std::multiset<uint32_t> reached; view.build && view.build->continues)
    remove_outlived(*view.query, snapshot, scans, reached);
  std::vector<RelationPtr> lacking;
  for (const RelationId id : plan::scanned_relations(*view.query)) {
    RelationPtr input = snapshot.catalog->find(id);
    const bool has_lost_rows = snapshot.state(id).stream.status.rows_expired > 0 || input->row_retention;
    if (has_lost_rows && std::ranges::count(scans, id, &plan::Scan::relation) > 0) lacking.push_back(std::move(input));
  }
  return lacking;
}

void require_history(const Relation& view, const Snapshot& snapshot) {
  const std::vector<RelationPtr> lacking = inputs_lacking_history(view, snapshot);
  if (lacking.empty()) return;
  const uint64_t expired = snapshot.state(lacking.front()->id).stream.status.rows_expired;
  throw Error(sqlstate::kObjectNotInPrerequisiteState,
              fmt::format("the query needs rows that \"{}\" no longer retains", lacking.front()->name))
      .with_detail(expired > 0 ? fmt::format("Its first {} rows have expired.", expired)
                               : "It is a view with a retention.")
      .with_hint("To start from the rows that are left, add WITH (history = 'partial').");
}

}  // namespace freshet
