#include "engine/statements/transaction.h"

#include <algorithm>

#include "engine/commit/table_changes.h"
#include "executor/state/widening.h"

namespace freshet {

SnapshotPtr Transaction::moment(const SnapshotPtr& latest) {
  if (!std::exchange(has_read_, true) && isolation == Isolation::RepeatableRead) pinned_ = latest;
  return pinned_ != nullptr ? pinned_ : latest;
}

const RelationState& Transaction::pinned_state(const Relation& relation, const Catalog& catalog) {
  const std::pair shape(relation.id, relation.visible_columns);
  if (!reshaped_.contains(shape)) {
    RelationState state = pinned_->state(relation.id);
    const RelationId table = relation.versions_of.value_or(relation.id);
    const Relation& before = *pinned_->catalog->find(table);
    if (relation.kind == RelationKind::Table) state.rows.front() = widen(before, relation, state.rows.front());
    if (relation.versions_of) state.stream.ended_keys = widen(before, *catalog.find(table), state.stream.ended_keys);
    reshaped_.emplace(shape, std::move(state));
  }
  RelationState& state = reshaped_.at(shape);
  for (IndexedRows& part : state.rows) part.follow(relation);
  return state;
}

Transaction::Held& Transaction::held(const RelationPtr& relation) {
  Held& held = held_[relation->id];
  if (held.relation == nullptr) {
    held.first_columns = relation->visible_columns;
  } else if (has_gained_columns(*held.relation, *relation)) {
    held.changes = widen(*held.relation, *relation, held.changes);
    held.effect = {};
    if (held.pieces.empty()) held.first_columns = relation->visible_columns;
  } else {
    return held;
  }
  held.relation = relation;
  held.stager = std::make_shared<Stager>(engine_.files, *relation, engine_.coordinator.snapshot()->catalog);
  return held;
}

const Transaction::Held* Transaction::find_held(RelationId id) const {
  const auto found = held_.find(id);
  return found != held_.end() ? &found->second : nullptr;
}

bool Transaction::writes_tables() const {
  return std::ranges::any_of(
      held_, [](const auto& item) { return !item.second.changes.rows.empty() || item.second.relation->versions_of; });
}

Transaction::Marks Transaction::mark() const {
  Marks marks;
  for (const auto& [id, held] : held_)
    marks[id] = {held.relation, held.pieces.size(), held.piece_bytes, held.changes, held.watermark};
  return marks;
}

void Transaction::roll_back_to(const Marks& marks) {
  std::erase_if(held_, [&](const auto& item) { return !marks.contains(item.first); });
  for (auto& [id, held] : held_) {
    const Mark& mark = marks.at(id);
    held.pieces.resize(mark.pieces);
    held.piece_bytes = mark.piece_bytes;
    held.effect = {};
    held.changes = widen(*mark.relation, *held.relation, mark.changes);
    held.watermark = mark.watermark;
  }
}

std::optional<Coordinator::Receipt> Transaction::commit(bool until_synced) {
  std::vector<Write> writes;
  bool upserted = false;
  for (auto& [id, held] : std::exchange(held_, {})) {
    upserted = upserted || held.upserted;
    if (!held.changes.rows.empty()) held.pieces = stage_changes(*held.relation, held.changes.rows, *held.stager);
    if (!held.pieces.empty() || held.watermark != kTimeMinusInfinity) {
      writes.push_back({.relation = id,
                        .pieces = std::move(held.pieces),
                        .watermark = held.watermark,
                        .columns = held.first_columns});
    }
  }
  if (writes.empty()) return std::nullopt;
  try {
    return engine_.coordinator.commit({.writes = std::move(writes)}, until_synced);
  } catch (Error& error) {
    // A second try would see the row that won, and ON CONFLICT would deal with it.
    if (!upserted || error.code != sqlstate::kUniqueViolation) throw;
    throw Error(sqlstate::kSerializationFailure, "could not serialize access due to concurrent insert")
        .with_detail(std::move(error.detail))
        .with_hint("Run the transaction again.");
  }
}

}  // namespace freshet
