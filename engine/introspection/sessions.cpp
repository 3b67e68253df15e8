// Settings, sessions, and what a session has prepared or opened.

#include <fmt/core.h>

#include "common/ascii.h"
#include "common/postgres_type.h"
#include "engine/engine.h"
#include "engine/introspection/function_support.h"
#include "engine/introspection/topics.h"
#include "engine/portals/portals.h"
#include "engine/portals/prepared_statements.h"
#include "engine/sessions/session_state.h"

namespace freshet::introspection {
namespace {

/// A duration, which SHOW gives in its largest unit, as a number of milliseconds.
std::string in_base_unit(const Settings::Item& item, const std::string& value) {
  return item.unit == "ms" ? std::to_string(duration_of(value).count()) : value;
}

void list_settings(Listing& out) {
  for (const Settings::Item& item : current_session().all_settings()) {
    out.add({{"name", item.name},
             {"setting", in_base_unit(item, item.value)},
             {"unit", unless_empty(item.unit)},
             {"short_desc", item.description},
             {"context", item.fixed ? "internal" : "user"},
             {"vartype", item.type},
             {"source", item.fixed || item.value == item.boot_value ? "default"
                        : item.value == item.reset_value            ? "client"
                                                                    : "session"},
             {"boot_val", item.boot_value},
             {"reset_val", in_base_unit(item, item.reset_value)}});
  }
}

void list_prepared_statements(Listing& out) {
  for (const PreparedStatements::Listed& item : current_session().prepared->list()) {
    std::vector<Value> types;
    for (const TypeId id : item.parameter_types) {
      types.push_back(functions::reference_value(TypeId::RegType, postgres_type(id).oid, postgres_type(id).sql_name));
    }
    out.add({{"name", item.name},
             {"statement", item.statement},
             {"prepare_time", item.prepare_time},
             {"parameter_types", array_value(array_of(TypeId::RegType), types)},
             {"from_sql", item.from_sql}});
  }
}

void list_cursors(Listing& out) {
  for (const Portals::Listed& item : current_session().portals->list()) {
    out.add({{"name", item.name},
             {"statement", item.statement},
             {"is_holdable", item.holdable},
             {"is_binary", item.binary},
             {"creation_time", item.creation_time}});
  }
}

/// Whether the role may see what a session does, and stop it.
bool controls(const Viewer& viewer, const Activity& activity) { return viewer.rights().acts_as(activity.role); }

void list_activity(Listing& out) {
  const Viewer& viewer = out.viewer();
  for (const Activity& activity : current_session().engine.sessions.list()) {
    out.add({{"datid", kDatabaseOid},
             {"datname", activity.database},
             {"pid", activity.pid},
             {"usesysid", activity.role},

             {"application_name", activity.application_name}});
    if (const RolePtr role = viewer.catalog().find_role(activity.role)) out.set({{"usename", role->name}});
    if (!controls(viewer, activity)) {
      out.set({{"query", "<insufficient privilege>"}});
      continue;
    }
    out.set({{"client_addr", unless_empty(activity.client_address)},
             {"client_port", activity.client_port},
             {"backend_start", activity.backend_start},
             {"xact_start", activity.transaction_start},
             {"query_start", activity.query_start},
             {"state_change", activity.state_change},
             {"state", activity.state},
             {"query", activity.query},
             {"backend_type", "client backend"}});
  }
}

void list_encryption(Listing& out) {
  for (const Activity& activity : current_session().engine.sessions.list()) {
    if (controls(out.viewer(), activity)) out.add({{"pid", activity.pid}, {"ssl", activity.encrypted}});
  }
}

void list_database_activity(Listing& out) {
  const size_t sessions = current_session().engine.sessions.list().size();
  out.add({{"datid", kDatabaseOid}, {"datname", out.viewer().database()}, {"numbackends", sessions}});
}

MaybeText setting_or_null(CallContext& context, Text name, bool may_be_missing) {
  try {
    return functions::keep_text(context, current_session().setting(name).value);
  } catch (const Error& error) {
    if (!may_be_missing || error.code != sqlstate::kUndefinedObject) throw;
    return std::nullopt;
  }
}

MaybeText setting(CallContext& context, Text name) { return setting_or_null(context, name, false); }

MaybeText set_config(CallContext& context, Text name, std::optional<Text> value, std::optional<bool> local) {
  SessionState& session = current_session();
  if (is_word(name, "all")) session.setting(name);  // Throws, where set() would take it for RESET ALL.
  session.set(name, value, local.value_or(false) ? Settings::Scope::Transaction : Settings::Scope::Session);
  return setting(context, name);
}

int32_t backend_pid() { return current_session().identity.pid; }
functions::TimestampTz server_start() { return {{current_session().engine.started}}; }

template <bool kTerminates>
bool signal_backend(int32_t pid) {
  SessionState& session = current_session();
  SessionRegistry& sessions = session.engine.sessions;
  const std::optional<Activity> target = sessions.find(pid);
  if (!target) {
    session.notices.push_back(
        {Notice::Severity::Warning, sqlstate::kWarning, fmt::format("no session has PID {}", pid)});
    return false;
  }
  const auto viewer = Viewer::latest();
  const std::string action = kTerminates ? "terminate the session" : "cancel the statement";
  const RolePtr role = viewer->catalog().find_role(target->role);
  if (role && role->superuser) viewer->rights().require_superuser(action + " of a superuser");
  if (!controls(*viewer, *target)) {
    throw Error(sqlstate::kInsufficientPrivilege, fmt::format("must be a member of its role to {} of another", action));
  }
  return kTerminates ? sessions.terminate(pid) : sessions.cancel(pid);
}

constexpr Definition kDefinitions[] = {
    {12077, "pg_cursors", "name statement text, is_holdable is_binary is_scrollable bool=f, creation_time timestamptz",
     list_cursors},
    {12095, "pg_prepared_statements",
     "name statement text, prepare_time timestamptz, parameter_types _regtype, from_sql bool, generic_plans "
     "custom_plans int8",
     list_prepared_statements},
    {12104, "pg_settings",
     "name setting unit category short_desc extra_desc context vartype source min_val max_val text, enumvals _text, "
     "boot_val reset_val sourcefile text, sourceline int4, pending_restart bool=f",
     list_settings},
    {12222, "pg_stat_activity",
     "datid oid, datname name, pid leader_pid int4, usesysid oid, usename name, application_name client_addr "
     "client_hostname text, client_port int4, backend_start xact_start query_start state_change timestamptz, "
     "wait_event_type wait_event state text, backend_xid backend_xmin oid, query_id int8, query backend_type text",
     list_activity},
    {12249, "pg_stat_ssl",
     "pid int4, ssl bool, version cipher text, bits int4, client_dn text, client_serial numeric, issuer_dn text",
     list_encryption},
    {12266, "pg_stat_database",
     "datid oid, datname name, numbackends int4, xact_commit xact_rollback blks_read blks_hit tup_returned "
     "tup_fetched tup_inserted tup_updated tup_deleted conflicts temp_files temp_bytes deadlocks checksum_failures "
     "int8, checksum_last_failure timestamptz, blk_read_time blk_write_time session_time active_time "
     "idle_in_transaction_time float8, sessions sessions_abandoned sessions_fatal sessions_killed int8, "
     "stats_reset timestamptz",
     list_database_activity},
};

}  // namespace

Definitions session_relations() { return kDefinitions; }

void add_session_functions(Registry& registry) {
  add_stable<setting, setting_or_null>(registry, "current_setting");
  add_stable<backend_pid>(registry, "pg_backend_pid");
  add_stable<server_start>(registry, "pg_postmaster_start_time");
  registry.add_throwing<set_config>("set_config").not_immutable();
  registry.add_throwing<signal_backend<false>>("pg_cancel_backend").not_immutable();
  registry.add_throwing<signal_backend<true>>("pg_terminate_backend").not_immutable();
}

}  // namespace freshet::introspection
