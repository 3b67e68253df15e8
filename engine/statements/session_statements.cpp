#include "engine/statements/session_statements.h"

#include "engine/portals/portals.h"
#include "engine/portals/prepared_statements.h"
#include "engine/portals/results.h"
#include "engine/statements/statement_runner.h"
#include "engine/subscriptions/subscribe.h"
#include "functions/text_form.h"
#include "plan/evaluate.h"
#include "planner/arguments.h"

namespace freshet {
namespace {

void set_clock(const Invocation& invocation, const planned::SetSetting& set) {
  if (!invocation.engine().options.clock_can_be_set) {
    throw Error(sqlstate::kCantChangeRuntimeParam, "parameter \"freshet.clock\" cannot be changed")
        .with_hint("It needs a server that was started with --clock manual.");
  }
  invocation.require_writable("SET freshet.clock");
  Coordinator& coordinator = invocation.engine().coordinator;
  const int64_t time = set.value
                           ? parse_value(TypeId::TimestampTz, *set.value, invocation.client.time_zone).as<int64_t>()
                           : kTimeMinusInfinity;
  if (set.local || time < coordinator.now() || time > DatabaseOptions::kLatestSetTime) {
    throw Error(sqlstate::kInvalidParameterValue,
                "the clock only moves forwards, for all sessions, and up to the year 9999")
        .with_detail("It stands at " + to_text(Value::of(TypeId::TimestampTz, coordinator.now())) + ".");
  }
  coordinator.log().wait_until_durable(coordinator.set_clock(time).position);
  if (!invocation.transaction().has_read()) invocation.transaction().now = time;
}

}  // namespace

Started run(const Invocation& invocation, const planned::ShowSetting& show) {
  if (show.name != "all") return {"SHOW", text_rows(1, {invocation.session.setting(show.name).value})};
  const std::vector<Settings::Item> items = invocation.session.all_settings();
  std::vector<std::string_view> cells;
  for (const Settings::Item& item : items) cells.insert(cells.end(), {item.name, item.value, item.description});
  return {"SHOW", text_rows(3, cells)};
}

Tag run(const Invocation& invocation, const planned::SetSetting& set) {
  SessionState& session = invocation.session;
  if (set.name == "freshet.clock") {
    set_clock(invocation, set);
    return set.tag;
  }
  if (set.local && !session.block.in_block()) {
    session.notices.push_back({Notice::Severity::Warning, sqlstate::kNoActiveSqlTransaction,
                               "SET LOCAL can only be used in transaction blocks"});
  }
  session.set(set.name, set.value, set.local ? Settings::Scope::Transaction : Settings::Scope::Session);
  return set.tag;
}

Tag run(const Invocation& invocation, const planned::Discard& discard) {
  if (!discard.all) return discard.tag;
  SessionState& session = invocation.session;
  if (session.block.in_block()) {
    throw Error(sqlstate::kActiveSqlTransaction, "DISCARD ALL cannot run inside a transaction block");
  }
  session.portals->close_all();
  session.prepared->remove_all();
  for (const char* name : {"session_authorization", "role", "all"})
    session.set(name, std::nullopt, Settings::Scope::Session);
  return discard.tag;
}

// There is no LISTEN, so there is nothing to stop.
Tag run(const Invocation& /*invocation*/, const planned::Unlisten& /*unlisten*/) { return "UNLISTEN"; }

Tag run(const Invocation& invocation, const planned::DeclareCursor& declare) {
  if (!declare.hold) invocation.session.block.require_block("DECLARE CURSOR");
  const auto* select = std::get_if<planned::Select>(&declare.query);
  Started started{"SELECT",
                  select != nullptr ? query_rows(invocation, *select, true)
                                    : open_subscription(invocation, std::get<planned::Subscribe>(declare.query)),
                  true};
  Formats formats{{declare.binary ? Format::Binary : Format::Text}};
  invocation.session.portals->add(
      declare.name,
      std::make_shared<Portal>(invocation.text, invocation.plan->columns, std::move(formats), std::move(started)),
      declare.hold);
  return "DECLARE CURSOR";
}

Started run(const Invocation& invocation, const planned::Fetch& fetch) {
  const PortalPtr cursor = invocation.session.portals->get(fetch.cursor, "cursor");
  return {fetch.move ? "MOVE" : "FETCH", fetched_rows(cursor->rows(invocation.session), fetch.count), true};
}

Tag run(const Invocation& invocation, const planned::CloseCursor& close) {
  Portals& portals = *invocation.session.portals;
  if (!close.name) {
    portals.close_all();
    return "CLOSE CURSOR ALL";
  }
  portals.get(*close.name, "cursor");
  portals.close(*close.name);
  return "CLOSE CURSOR";
}

Tag run(const Invocation& invocation, const planned::Prepare& prepare) {
  // The text's tree, which the command keeps, owns the nested statement too.
  auto command = std::make_shared<Command>(invocation.text, prepare.statement.get(), prepare.parameter_types);
  command->prepare(invocation.session);
  invocation.session.prepared->add(prepare.name, std::move(command), true);
  return "PREPARE";
}

Started run(const Invocation& invocation, const planned::Execute& execute) {
  SessionState& session = invocation.session;
  session.prepared->get(execute.name);
  const CommandPtr command = session.prepared->to_execute(execute.name);
  if (command == nullptr) return {"EXECUTE"};
  const Catalog& catalog = invocation.catalog();
  std::vector<Value> arguments;
  for (const plan::Expr& argument :
       plan_arguments(execute, command->parameter_types(), catalog, *session.facts(catalog))) {
    arguments.push_back(plan::evaluate(argument, {.now = invocation.transaction().now}));
  }
  try {
    const PlanPtr plan = command->plan(session, catalog);
    std::vector<Value> literals;
    return start_statement({session, invocation.client, command->parameters(*plan, arguments, literals),
                            invocation.latest, plan, command->text(), invocation.may_suspend});
  } catch (Error& error) {
    error.position.reset();  // It points into another text.
    throw;
  }
}

Tag run(const Invocation& invocation, const planned::Deallocate& deallocate) {
  PreparedStatements& prepared = *invocation.session.prepared;
  if (!deallocate.name) {
    prepared.remove_all();
    return "DEALLOCATE ALL";
  }
  prepared.get(*deallocate.name);
  prepared.remove(*deallocate.name);
  return "DEALLOCATE";
}

}  // namespace freshet
