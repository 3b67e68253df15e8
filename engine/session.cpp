#include "engine/session.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/ingest/ingest.h"
#include "engine/introspection/monitoring/monitoring.h"
#include "engine/portals/portals.h"
#include "engine/portals/prepared_statements.h"
#include "engine/statements/arguments.h"
#include "functions/interruption.h"

namespace freshet {
namespace {

/// Serves one request of the client.
auto serve(SessionState& session, const auto& request) {
  try {
    const SessionState::Current current(session);
    const functions::Interruption interruption([&session] { session.interrupts.check(); });
    return request();
  } catch (...) {
    Error error = current_error();
    session.interrupts.forget_cancel();
    session.block.fail();
    session.send_notices();
    throw std::move(error);
  }
}

void begin_statement(SessionState& session) {
  const Settings::Effects& settings = session.settings.effects();
  session.client.time_zone = settings.time_zone;
  session.interrupts.start_timeout(settings.statement_timeout);
}

void commit_if_implicit(SessionState& session) {
  if (session.block.status() == TransactionStatus::Idle) session.block.commit();
}

ResultColumnsPtr columns_of(SessionState& session, Command& command) {
  command.check_not_aborted(session);
  return command.columns(session, *session.engine.coordinator.snapshot()->catalog);
}

/// A simple query is answered in text, unless it fetches from a binary cursor.
Formats simple_formats(SessionState& session, Command& command) {
  const std::string* cursor = command.fetched_cursor();
  return cursor != nullptr ? session.portals->get(*cursor, "cursor")->formats() : Formats();
}

void run_simple(SessionState& session, const CommandPtr& command, bool is_last) {
  begin_statement(session);
  const ResultColumnsPtr columns = columns_of(session, *command);
  Portal portal(command, {}, columns, simple_formats(session, *command));
  portal.start(session, false, [is_last] { return is_last; });
  session.send_notices();
  if (columns != nullptr) session.client.describe(*columns, portal.formats());
  const std::string tag = portal.send(session, std::nullopt).value();
  if (is_last) commit_if_implicit(session);
  session.send_notices();
  session.client.complete(tag);
}

}  // namespace

Session::Session(Database& database, Client& client, Identity identity)
    : state_(std::make_unique<SessionState>(*database.engine_, client, std::move(identity))) {}

Session::~Session() = default;

Session::Progress Session::execute(std::string_view sql) {
  SessionState& session = *state_;
  return serve(session, [&] {
    session.activity.show_active(sql);
    session.prepared->remove("");
    session.portals->close("");
    std::vector<CommandPtr> commands = Command::split(session, std::make_shared<SqlText>(sql), std::nullopt);
    for (size_t i = 0; i < commands.size(); ++i) {
      if (commands.size() > 1) session.block.note_several_statements();
      run_simple(session, std::exchange(commands[i], nullptr), i + 1 == commands.size());
    }
    if (!commands.empty()) return Progress::Completed;
    commit_if_implicit(session);
    return Progress::NoStatement;
  });
}

void Session::parse(std::string_view statement, std::string_view sql, std::span<const uint32_t> parameter_oids) {
  SessionState& session = *state_;
  serve(session, [&] {
    if (statement.empty()) session.prepared->remove("");
    // A text with no parameters shares a plan with those that differ only in their literals, as in a simple query.
    DeclaredTypes declared;
    if (!parameter_oids.empty() || sql.find('$') != std::string_view::npos) declared = types_of_oids(parameter_oids);
    const std::vector<CommandPtr> commands = Command::split(session, std::make_shared<SqlText>(sql), declared);
    if (commands.size() > 1) {
      throw Error(sqlstate::kSyntaxError, "cannot insert multiple commands into a prepared statement");
    }
    const CommandPtr command = commands.empty() ? nullptr : commands.front();
    if (command != nullptr) {
      command->check_not_aborted(session);
      command->prepare(session);
    }
    session.prepared->add(statement, command, false);
  });
}

void Session::bind(std::string_view portal, std::string_view statement,
                   std::span<const std::optional<std::string_view>> values, const Formats& value_formats,
                   Formats result_formats) {
  SessionState& session = *state_;
  serve(session, [&] {
    const CommandPtr command = session.prepared->get(statement);
    ResultColumnsPtr columns = command != nullptr ? columns_of(session, *command) : nullptr;
    std::vector<Value> arguments = read_arguments(command != nullptr ? command->parameter_types() : std::span<TypeId>(),
                                                  values, value_formats, session.settings.effects().time_zone);
    if (columns != nullptr && !result_formats.fit(columns->size())) {
      throw Error(sqlstate::kProtocolViolation,
                  fmt::format("bind message has {} result formats but query has {} columns",
                              result_formats.codes.size(), columns->size()));
    }
    const auto bound =
        std::make_shared<Portal>(command, std::move(arguments), std::move(columns), std::move(result_formats));
    session.portals->add(portal, bound);
    // Other statements may come before the first Execute of a named portal, and its query must not see what they do.
    if (!portal.empty() && command != nullptr && command->only_reads()) {
      begin_statement(session);
      bound->start(session, true, [] { return false; });
    }
  });
}

Session::Description Session::describe_statement(std::string_view statement) {
  SessionState& session = *state_;
  return serve(session, [&]() -> Description {
    const CommandPtr command = session.prepared->get(statement);
    if (command == nullptr) return {};
    const std::span<const TypeId> types = command->parameter_types();
    return {.parameters = {types.begin(), types.end()}, .columns = columns_of(session, *command)};
  });
}

Session::Description Session::describe_portal(std::string_view portal) {
  return serve(*state_, [&]() -> Description {
    const PortalPtr found = state_->portals->get(portal, "portal");
    if (found->columns() != nullptr && status() == TransactionStatus::Failed) throw transaction_is_aborted();
    return {.columns = found->columns(), .formats = found->formats()};
  });
}

void Session::close_statement(std::string_view statement) { state_->prepared->remove(statement); }

void Session::close_portal(std::string_view portal) { state_->portals->close(portal); }

Session::Progress Session::execute_portal(std::string_view portal, std::optional<uint64_t> max_rows,
                                          const std::function<bool()>& sync_follows) {
  SessionState& session = *state_;
  return serve(session, [&] {
    const PortalPtr found = session.portals->get(portal, "portal");
    if (found->is_empty()) return Progress::NoStatement;
    session.activity.show_active(found->sql());
    begin_statement(session);
    if (!found->has_started()) {
      found->start(session, max_rows.has_value(), sync_follows);
    } else if (status() == TransactionStatus::Failed) {
      throw transaction_is_aborted();
    }
    session.send_notices();
    const std::optional<std::string> tag = found->send(session, max_rows);
    session.send_notices();
    if (!tag) return Progress::Suspended;
    session.client.complete(*tag);
    return Progress::Completed;
  });
}

void Session::sync() {
  serve(*state_, [&] {
    commit_if_implicit(*state_);
    state_->send_notices();
  });
}

IngestAnswer Session::ingest(const IngestRequest& request) {
  SessionState& session = *state_;
  return serve(session, [&] {
    session.activity.show_active(request.copy);
    begin_statement(session);
    const IngestAnswer answer = run_ingest(session, request);
    session.send_notices();
    return answer;
  });
}

std::string Session::metrics() { return serve(*state_, introspection::metrics_text); }

void Session::fail_transaction() { state_->block.fail(); }

void Session::cancel() { state_->interrupts.cancel(); }

void Session::wake() { state_->interrupts.doorbell()->ring(); }

void Session::forget_cancel() { state_->interrupts.forget_cancel(); }

std::optional<Session::IdleLimit> Session::become_idle() {
  const Settings::Effects& settings = state_->settings.effects();
  if (status() == TransactionStatus::Idle) {
    state_->activity.show_idle("idle", false);
    if (settings.idle_session_timeout.count() == 0) return std::nullopt;
    return IdleLimit{settings.idle_session_timeout,
                     {sqlstate::kIdleSessionTimeout, "terminating connection due to idle-session timeout"}};
  }
  const bool failed = status() == TransactionStatus::Failed;
  state_->activity.show_idle(failed ? "idle in transaction (aborted)" : "idle in transaction", true);
  if (settings.idle_in_transaction_timeout.count() == 0) return std::nullopt;
  return IdleLimit{
      settings.idle_in_transaction_timeout,
      {sqlstate::kIdleInTransactionSessionTimeout, "terminating connection due to idle-in-transaction timeout"}};
}

TransactionStatus Session::status() const { return state_->block.status(); }

void Session::set_default(std::string_view name, std::string_view value) {
  state_->set(name, value, Settings::Scope::Default);
}

void Session::set_fixed(std::string_view name, std::string value) { state_->settings.fix(name, std::move(value)); }

std::vector<std::pair<std::string, std::string>> Session::take_changed_settings() {
  const uint64_t version = state_->settings.version();
  if (std::exchange(reported_version_, version) == version) return {};
  std::vector<std::pair<std::string, std::string>> current;
  for (const SettingDefinition& definition : setting_definitions()) {
    if (definition.reported) current.emplace_back(definition.name, state_->setting(definition.name).value);
  }
  state_->activity.show_application(state_->setting("application_name").value);
  const auto earlier = std::exchange(reported_, current);
  std::erase_if(current, [&](const auto& setting) { return std::ranges::count(earlier, setting) > 0; });
  return current;
}

}  // namespace freshet
