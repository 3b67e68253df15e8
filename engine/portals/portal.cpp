#include "engine/portals/portal.h"

#include <fmt/core.h>

#include <utility>

#include "engine/statements/statement_runner.h"

namespace freshet {
namespace {

Error cannot_be_run() { return {sqlstate::kObjectNotInPrerequisiteState, "the portal cannot be run again"}; }

/// Sets a flag for the length of a scope, if `wanted`.
class Raised {
 public:
  Raised(bool& flag, bool wanted) : flag_(flag), before_(std::exchange(flag, flag || wanted)) {}
  Raised(const Raised&) = delete;
  Raised& operator=(const Raised&) = delete;
  ~Raised() { flag_ = before_; }

 private:
  bool& flag_;
  bool before_;
};

/// Returns false, with the transaction rolled back, if it lost a conflict.
bool try_commit(SessionState& session, std::unique_lock<std::mutex> right_of_way) {
  try {
    session.block.commit(std::move(right_of_way));
    return true;
  } catch (const Error& error) {
    if (error.code == sqlstate::kSerializationFailure || error.code == sqlstate::kUniqueViolation) return false;
    throw;
  }
}

}  // namespace

Portal::Portal(CommandPtr command, std::vector<Value> arguments, ResultColumnsPtr columns, Formats formats)
    : command_(std::move(command)),
      text_(command_ != nullptr ? command_->text() : nullptr),
      arguments_(std::move(arguments)),
      columns_(std::move(columns)),
      formats_(std::move(formats)) {}

Portal::Portal(SqlTextPtr text, ResultColumnsPtr columns, Formats formats, Started started)
    : text_(std::move(text)), columns_(std::move(columns)), formats_(std::move(formats)) {
  take(std::move(started));
}

void Portal::start(SessionState& session, bool may_suspend, const IsLast& is_last) {
  command_->check_not_aborted(session);
  stage_ = Stage::Starting;
  const bool is_first = !session.block.has_begun();
  for (bool lost_conflict = false;;) {
    std::unique_lock right_of_way(session.engine.right_of_way, std::defer_lock);
    if (lost_conflict) right_of_way.lock();
    const Raised flag(session.has_right_of_way, lost_conflict);
    Started started = run(session, may_suspend);
    if (!started.tag) continue;
    const bool alone = started.repeatable && is_first && is_last();
    if (!alone || try_commit(session, std::move(right_of_way))) return take(std::move(started));
    session.notices.clear();
    lost_conflict = true;
  }
}

Started Portal::run(SessionState& session, bool may_suspend) {
  session.interrupts.check();
  const SnapshotPtr latest = session.engine.coordinator.snapshot();
  if (!same_result(command_->columns(session, *latest->catalog), columns_)) throw result_has_changed();
  const PlanPtr plan = command_->plan(session, *latest->catalog);
  fetches_ = plan->is<planned::Fetch, planned::Execute>();
  std::vector<Value> literals;
  return start_statement(
      {session, session.client, command_->parameters(*plan, arguments_, literals), latest, plan, text_, may_suspend});
}

void Portal::take(Started started) {
  stage_ = Stage::Running;
  tag_ = std::move(started.tag).value();
  counts_rows_ = started.counts_rows;
  if (started.rows != nullptr) rows_ = std::make_shared<RowReader>(std::move(started.rows));
}

std::optional<std::string> Portal::send(SessionState& session, std::optional<uint64_t> limit) {
  if (stage_ != Stage::Running) throw cannot_be_run();
  if (columns_ == nullptr) stage_ = Stage::Done;
  if (rows_ == nullptr) return tag_;
  Client& client = session.client;
  // With no columns it is a MOVE or a COPY, whose rows are only counted.
  const RowReader::Count count =
      rows_->read(session.interrupts, columns_ != nullptr ? limit : std::nullopt, [&](const Batch& batch) {
        if (columns_ != nullptr) client.rows(batch, formats_);
      });
  if (!count.ended) return std::nullopt;
  return counts_rows_ ? fmt::format("{} {}", tag_, count.rows) : tag_;
}

std::shared_ptr<RowReader> Portal::rows(SessionState& session) {
  if (columns_ != nullptr && stage_ == Stage::Bound) start(session, true, [] { return false; });
  if (columns_ == nullptr || stage_ != Stage::Running || fetches_) {
    throw Error(sqlstate::kObjectNotInPrerequisiteState, "the portal has no rows of its own to fetch");
  }
  return rows_;
}

}  // namespace freshet
