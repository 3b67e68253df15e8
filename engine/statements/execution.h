#pragma once

#include "engine/portals/row_stream.h"
#include "engine/sessions/session_state.h"
#include "engine/writes/spool.h"
#include "executor/query.h"

namespace freshet {

/// One run of a statement that reads or writes rows: the moment that it sees, with its transaction's earlier writes.
class Execution : public RelationSource {
 public:
  /// `transaction` and `crew` are the session's, unless the run may be suspended while other statements use those.
  Execution(SessionState& session, Transaction& transaction, Crew& crew, const SnapshotPtr& latest,
            std::span<const Value> parameters)
      : engine(session.engine),
        transaction(transaction),
        client(session.client),
        query{engine.compiler,
              crew,
              parameters,
              transaction.now,
              [this] { check_cancelled(); },
              session.settings.effects().query_memory_limit},
        session_(session),
        latest_(latest),
        moment_(transaction.moment(latest)) {}

  Engine& engine;
  Transaction& transaction;
  Client& client;
  const Query query;

  /// Gives `consume` the rows of the plan, with no weights, and returns their number.
  uint64_t run(const plan::Node& root, const RowConsumer& consume);
  uint64_t run(const planned::Sequel& sequel, const Spool& given, const RowConsumer& consume);

  /// Warns the session of the rows that are missing from these views. Throws if a view asks for that.
  void check_views(std::span<const RelationPtr> views) const;

  /// Without the transaction's own writes.
  const RelationState& committed(const Relation& relation) const;

  /// What the transaction's earlier statements have done to the committed rows of a table.
  IndexedRows own_changes(const Relation& table);

  /// Waits until quotas let these rows into the target, and throws 53400 if it has no room for `held_bytes`.
  void admit(const Relation& target, uint64_t rows, uint64_t held_bytes) const;

  /// Throws 57014 if the statement is to stop.
  void check_cancelled() const { session_.interrupts.check(); }

  const Catalog& catalog() const override { return *latest_->catalog; }
  void read(const Relation& relation, const RowRequest& request, const BatchConsumer& consume) override;

 private:
  void read_stream(const Relation& stream, const RowRequest& request, const BatchConsumer& consume);
  uint64_t run(const plan::Node& root, RelationSource& source, const RowConsumer& consume);

  SessionState& session_;
  SnapshotPtr latest_;  // Names always mean what they mean now, as in PostgreSQL.
  SnapshotPtr moment_;
};

}  // namespace freshet
