#include "engine/session.h"

#include "engine/statements/statement_runner.h"
#include "parser/parser.h"
#include "planner/planner.h"

namespace freshet {
namespace {

template <class... Actions>
bool is_any_of(const planned::Statement& statement) {
  return (std::holds_alternative<Actions>(statement.action) || ...);
}

/// The statements of one message. It is parsed only if the cache has no plan for it.
class Script {
 public:
  Script(std::string_view sql, StatementCache& cache) : sql_(sql), cache_(cache) {
    if (sql.size() <= StatementCache::kMaxTextBytes) fingerprint_ = fingerprint(sql);
    cacheable_ = fingerprint_.has_value();
  }

  size_t size(const Catalog& catalog, const SessionFacts& session) {
    if (cacheable_) cached_ = {catalog.version(), cache_.find(*fingerprint_, catalog.version(), session)};
    return cached_.second != nullptr ? 1 : statements().size();
  }

  bool controls_transaction(size_t index) {
    return std::holds_alternative<ast::TransactionControl>(statements()[index].node);
  }

  PlanPtr plan(size_t index, const Catalog& catalog, const SessionFacts& session) {
    if (cached_.second != nullptr && cached_.first == catalog.version()) return cached_.second;
    auto plan = std::make_shared<const planned::Statement>(
        plan_statement(statements()[index], sql_, catalog, session.time_zone, session.user));
    using namespace planned;
    if (cacheable_ && statements().size() == 1 &&
        is_any_of<Select, Insert, Update, Delete, TransactionControl>(*plan)) {
      cache_.add(*fingerprint_, catalog.version(), session, plan);
    }
    return plan;
  }

  std::vector<Value> parameters(const planned::Statement& plan, std::string_view time_zone) {
    if (plan.parameters.empty()) return {};
    if (!fingerprint_) fingerprint_ = fingerprint(sql_);
    return parameter_values(plan, fingerprint_.value(), time_zone);
  }

 private:
  const std::vector<ast::Statement>& statements() {
    if (!statements_) statements_ = parse(sql_);
    return *statements_;
  }

  std::string_view sql_;
  StatementCache& cache_;
  std::optional<Fingerprint> fingerprint_;
  bool cacheable_ = false;
  std::pair<uint64_t, PlanPtr> cached_;  // With the version of its catalog.
  std::optional<std::vector<ast::Statement>> statements_;
};

}  // namespace

class Session::Runner {
 public:
  Runner(Engine& engine, std::string user) : state(engine, std::move(user)) {}

  void execute(std::string_view sql, Client& client) {
    Script script(sql, state.engine.plans);
    const size_t count = script.size(*state.engine.coordinator.snapshot()->catalog, facts());
    for (size_t i = 0; i < count; ++i) {
      if (state.block.status() == TransactionStatus::Failed && !script.controls_transaction(i)) {
        throw transaction_is_aborted();
      }
      client.time_zone = state.settings.time_zone();
      const std::string tag = run(script, i, count, client);
      state.send_returned_rows(client);
      state.send_notices(client);
      client.complete(tag);
    }
  }

  SessionState state;
  std::map<std::string_view, std::string> reported;

 private:
  SessionFacts facts() const {
    return {std::string(state.settings.time_zone()), std::string(state.settings.get("session_authorization").value)};
  }

  /// Runs a statement, and after the last one commits the implicit transaction.
  std::string run(Script& script, size_t index, size_t count, Client& client) {
    for (bool lost_conflict = false;;) {
      std::unique_lock right_of_way(state.engine.right_of_way, std::defer_lock);
      if (lost_conflict) right_of_way.lock();
      const SnapshotPtr latest = state.engine.coordinator.snapshot();
      const PlanPtr plan = script.plan(index, *latest->catalog, facts());
      const std::optional<std::string> tag =
          run_statement(state, client, *plan, script.parameters(*plan, client.time_zone), latest);
      if (!tag) continue;
      if (index + 1 < count || state.block.status() != TransactionStatus::Idle) return *tag;
      try {
        state.block.commit(std::move(right_of_way));
        return *tag;
      } catch (const Error& error) {
        // The client has seen nothing of a lone write yet, so it can run again on what won.
        const bool repeatable =
            count == 1 && is_any_of<planned::Insert, planned::Update, planned::Delete, planned::Truncate>(*plan);
        const bool conflict = error.code == sqlstate::kSerializationFailure || error.code == sqlstate::kUniqueViolation;
        if (!repeatable || !conflict) throw;
        state.notices.clear();
        lost_conflict = true;
      }
    }
  }
};

Session::Session(Database& database, std::string user)
    : runner_(std::make_unique<Runner>(*database.engine_, std::move(user))) {}

Session::~Session() = default;

void Session::execute(std::string_view sql, Client& client) {
  SessionState& state = runner_->state;
  state.cancelled = false;
  try {
    runner_->execute(sql, client);
  } catch (...) {
    Error error = current_error();
    state.block.fail();
    state.send_notices(client);
    throw std::move(error);
  }
}

void Session::fail_transaction() { runner_->state.block.fail(); }

void Session::cancel() { runner_->state.cancelled = true; }

TransactionStatus Session::status() const { return runner_->state.block.status(); }

void Session::set_default(std::string_view name, std::string_view value) {
  runner_->state.settings.set(name, value, Settings::Scope::Default);
}

std::vector<std::pair<std::string, std::string>> Session::take_changed_settings() {
  std::vector<std::pair<std::string, std::string>> changed;
  for (const Settings::Item& item : runner_->state.settings.all()) {
    if (!item.reported) continue;
    const auto [known, is_new] = runner_->reported.try_emplace(item.name);
    if (!is_new && known->second == item.value) continue;
    known->second = item.value;
    changed.emplace_back(item.name, item.value);
  }
  return changed;
}

}  // namespace freshet
