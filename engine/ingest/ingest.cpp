#include "engine/ingest/ingest.h"

#include "engine/access/authorize.h"
#include "engine/ingest/keys.h"
#include "engine/statements/command.h"
#include "engine/statements/copy.h"

namespace freshet {
namespace {

/// Holds no lock while the client sends, so a retry never waits for an attempt that hangs. Of two requests with one
/// key, the second to commit fails, and then finds the first.
class Ingestion {
 public:
  Ingestion(SessionState& session, const IngestRequest& request)
      : session_(session), coordinator_(session.engine.coordinator), request_(request) {
    const CommandPtr command = Command::split(session, std::make_shared<SqlText>(request.copy), std::nullopt).at(0);
    plan_ = command->plan(session, *start_->catalog);
    authorize(plan_->statement, *start_->catalog, *session.facts(*start_->catalog));
    if (request.key) key_ = IngestKey{copy().target->id, session.role(), *request.key};
  }

  IngestAnswer run() {
    if (const auto answer = repeat_earlier_answer()) return *answer;
    try {
      return {.rows = add_rows()};
    } catch (Error& error) {
      // Besides the key, the first request's own rows may be in the way, or its watermark.
      if (error.code.starts_with("22") || error.code.starts_with("23")) {
        session_.block.fail();
        if (const auto answer = repeat_earlier_answer()) return *answer;
      }
      withhold_rows(error, plan_->statement, *start_->catalog, *session_.facts(*start_->catalog));
      throw;
    }
  }

 private:
  const planned::CopyFrom& copy() const { return std::get<planned::CopyFrom>(plan_->statement.action); }

  uint64_t add_rows() {
    Transaction& transaction = session_.block.current();
    Execution execution(session_, transaction, session_.crew, start_, {});
    const uint64_t rows = run_copy_from(execution, copy(), EndMarker::Refused);
    if (key_) {
      KeyedAnswer answer{.key = *key_, .digest = request_.digest(), .rows = rows};
      answer.add(session_.notices);
      Transaction::Held& held = transaction.held(ingest_keys_in(*start_->catalog));
      held.pieces.push_back(stage_draft(*held.relation, answer, *held.stager));
    }
    session_.block.commit();
    return rows;
  }

  std::optional<IngestAnswer> repeat_earlier_answer() {
    if (!key_) return std::nullopt;
    const SnapshotPtr latest = coordinator_.snapshot();
    const std::optional<KeyedAnswer> first = find_answer(*latest, *key_, coordinator_.now());
    if (!first) return std::nullopt;
    session_.notices.clear();
    if (first->digest != request_.digest()) return IngestAnswer{IngestAnswer::Outcome::KeyTaken};
    coordinator_.log().wait_until_durable(latest->epoch);  // A commit shows before it is on disk.
    for (const KeyedAnswer::Remark& remark : first->remarks) {
      session_.client.notice({remark.severity, remark.code, remark.message, remark.hint});
    }
    return IngestAnswer{IngestAnswer::Outcome::Repeated, first->rows};
  }

  SessionState& session_;
  Coordinator& coordinator_;
  const IngestRequest& request_;
  const SnapshotPtr start_ = coordinator_.snapshot();
  PlanPtr plan_;
  std::optional<IngestKey> key_;
};

}  // namespace

IngestAnswer run_ingest(SessionState& session, const IngestRequest& request) {
  return Ingestion(session, request).run();
}

}  // namespace freshet
