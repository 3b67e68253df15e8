#include "engine/statements/execution.h"

#include <algorithm>

#include "catalog/rights.h"
#include "engine/failed_rows.h"
#include "engine/quotas/admission.h"
#include "engine/system_relations.h"
#include "executor/rows.h"
#include "executor/state/versions.h"

namespace freshet {
namespace {

class SequelSource : public RelationSource {
 public:
  SequelSource(Execution& execution, const planned::Sequel& sequel, const Spool& given)
      : execution_(execution), sequel_(sequel), given_(given) {}

  const Catalog& catalog() const override { return sequel_.inputs; }
  void read(const Relation& relation, const RowRequest& request, const BatchConsumer& consume) override {
    if (relation.id == planned::Sequel::kGivenRows) {
      given_.read(consume);
    } else {
      execution_.read(relation, request, consume);
    }
  }

 private:
  Execution& execution_;
  const planned::Sequel& sequel_;
  const Spool& given_;
};

}  // namespace

uint64_t Execution::run(const plan::Node& root, const RowConsumer& consume) { return run(root, *this, consume); }

uint64_t Execution::run(const planned::Sequel& sequel, const Spool& given, const RowConsumer& consume) {
  SequelSource source(*this, sequel, given);
  return run(sequel.rows, source, consume);
}

uint64_t Execution::run(const plan::Node& root, RelationSource& source, const RowConsumer& consume) {
  uint64_t rows = 0;
  query.run(root, source, [&](const Batch& weighted) {
    repeat_by_weight(weighted, [&](const Batch& batch) {
      check_cancelled();
      rows += batch.size;
      consume(batch);
    });
  });
  return rows;
}

void Execution::check_views(std::span<const RelationPtr> views) const {
  for (const RelationPtr& view : views) {
    const RelationState& state = committed(*view);
    if (view->stopped.empty() && std::ranges::all_of(state.errors, &OrderedTable::empty)) continue;
    if (auto warning = check_failed_rows(*view, state, catalog(), Rights(catalog(), session_.role()))) {
      session_.notices.push_back(std::move(*warning));
    }
  }
}

void Execution::admit(const Relation& target, uint64_t rows, uint64_t held_bytes) const {
  require_room(session_, target, catalog(), held_bytes);
  if (rows > 0) admit_rows(session_, target, catalog(), rows);
}

const RelationState& Execution::committed(const Relation& relation) const {
  if (moment_->catalog == latest_->catalog) return moment_->state(relation.id);
  const RelationPtr then = moment_->catalog->find(relation.id);
  if (then != nullptr && !then->build && then->built_as == relation.built_as)
    return transaction.pinned_state(relation, catalog());
  if (relation.is_view()) {
    throw Error(sqlstate::kSerializationFailure, "view \"" + relation.name + "\" was " +
                                                     (then != nullptr && !then->build ? "replaced" : "created") +
                                                     " after the moment that this transaction reads")
        .with_hint("Read it in a new transaction.");
  }
  static const RelationState empty{.rows = {IndexedRows()}};
  return empty;
}

void Execution::read(const Relation& relation, const RowRequest& request, const BatchConsumer& consume) {
  const BatchConsumer watchful = [&](const Batch& batch) {
    check_cancelled();
    return consume(batch);
  };
  if (relation.kind == RelationKind::System) {
    read_system_relation(relation, *latest_, watchful);
  } else if (relation.kind == RelationKind::Stream) {
    read_stream(relation, request, watchful);
  } else {
    IndexedRows changes = own_changes(relation);
    if (request.index) changes.follow(relation);
    read_rows(relation, committed(relation).rows, changes, request, watchful);
  }
}

void Execution::read_stream(const Relation& stream, const RowRequest& request, const BatchConsumer& consume) {
  const bool existed = moment_->catalog->find(stream.id) != nullptr;
  if (existed && !read_pieces(stream, pieces_from_start(*moment_, stream), request, consume)) return;
  if (const Transaction::Held* own = transaction.find_held(stream.id)) {
    std::vector<Piece> pieces = own->pieces;
    number_rows(pieces, INT64_MAX / 2);  // After all that is committed.
    read_pieces(stream, pieces, request, consume);
  }
}

IndexedRows Execution::own_changes(const Relation& table) {
  const RelationId written = table.versions.value_or(table.id);
  if (transaction.find_held(written) == nullptr) return {};
  Transaction::Held* own = &transaction.held(catalog().find(written));
  if (!table.versions) return own->changes;

  // Others may have added versions since the last statement, and then the latest of each key is worked out anew.
  const Relation& versions = *own->relation;
  const StreamState& history = committed(versions).stream;
  Transaction::Held::Effect& effect = own->effect;
  if (effect.committed_versions != history.status.rows_accepted) {
    effect = {.committed_versions = history.status.rows_accepted, .ended_keys = history.ended_keys};
  }
  LatestVersions latest(table, versions, committed(table).rows.front(), effect.ended_keys, effect.changes);
  latest.add(std::span(own->pieces).subspan(effect.pieces));
  effect = {effect.committed_versions, own->pieces.size(), latest.changes(), latest.ended_keys()};
  return effect.changes;
}

}  // namespace freshet
