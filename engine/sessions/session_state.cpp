#include "engine/sessions/session_state.h"

#include <utility>

#include "catalog/rights.h"
#include "catalog/session_roles.h"
#include "common/ascii.h"
#include "engine/portals/portals.h"
#include "engine/portals/prepared_statements.h"

namespace freshet {
namespace {

thread_local SessionState* current_session = nullptr;

std::string on_or_off(bool on) { return on ? "on" : "off"; }

/// Settings hold a role as the digits of its id.
std::string role_name(const Catalog& catalog, const std::string& setting) {
  if (setting == kNoRole) return setting;
  const auto role = catalog.find_role(static_cast<RoleId>(std::stoul(setting)));
  return role != nullptr ? role->name : "";
}

/// Of a limit, for which 0 is none.
bool is_above_default(const SettingDefinition& limit, std::string_view value) {
  const size_t bytes = bytes_of(checked_value(limit, value));
  return bytes == 0 || bytes > bytes_of(limit.choices.front().value);
}

}  // namespace

SessionState::SessionState(Engine& engine, Client& client, Identity who)
    : engine(engine),
      client(client),
      identity(std::move(who)),
      prepared(std::make_unique<PreparedStatements>()),
      portals(std::make_unique<Portals>()) {}

SessionState::~SessionState() = default;

SessionState* SessionState::current() { return current_session; }

SessionState::Current::Current(SessionState& session) : outer_(std::exchange(current_session, &session)) {}

SessionState::Current::~Current() { current_session = outer_; }

const std::shared_ptr<const SessionFacts>& SessionState::facts() {
  return facts(*engine.coordinator.snapshot()->catalog);
}

const std::shared_ptr<const SessionFacts>& SessionState::facts(const Catalog& catalog) {
  const std::pair versions(settings.version(), catalog.version());
  if (facts_ != nullptr && versions == facts_versions_) return facts_;
  const Settings::Effects& effects = settings.effects();
  SessionFacts facts{.time_zone = effects.time_zone,
                     .user = name_in_session(catalog, effects.role),
                     .session_user = name_in_session(catalog, effects.session_user),
                     .database = identity.database,
                     .search_path = effects.search_path};
  if (facts_ == nullptr || *facts_ != facts) facts_ = std::make_shared<const SessionFacts>(std::move(facts));
  facts_versions_ = versions;
  return facts_;
}

Settings::Item SessionState::setting(std::string_view name) { return as_shown(settings.get(name)); }

std::vector<Settings::Item> SessionState::all_settings() {
  std::vector<Settings::Item> items = settings.all();
  for (Settings::Item& item : items) item = as_shown(std::move(item));
  return items;
}

Settings::Item SessionState::as_shown(Settings::Item item) {
  const auto catalog = [&] { return engine.coordinator.snapshot()->catalog; };
  if (item.name == "role" || item.name == "session_authorization") {
    item.value = role_name(*catalog(), item.value);
    item.reset_value = role_name(*catalog(), item.reset_value);
  } else if (item.name == "is_superuser") {
    item.value = on_or_off(Rights(*catalog(), role()).is_superuser());
  } else if (item.name == "transaction_isolation" && block.has_begun()) {
    item.value = isolation_name(block.current().isolation);
  } else if (item.name == "transaction_read_only" && block.has_begun()) {
    item.value = on_or_off(block.current().read_only);
  }
  return item;
}

void SessionState::set(std::string_view any_case, std::optional<std::string_view> value, Settings::Scope scope) {
  const std::string name = lower_case(any_case);
  if (name == "transaction_isolation" || name == "transaction_read_only") {
    return scope == Settings::Scope::Default ? settings.set(name, value, scope) : set_transaction_mode(name, value);
  }
  const std::shared_ptr<const Catalog> catalog = engine.coordinator.snapshot()->catalog;
  std::string id;
  if (name == "role" && value && *value != kNoRole) {
    value = id = std::to_string(choose_role(*catalog, settings.effects().session_user, *value));
  } else if (name == "session_authorization") {
    if (value) value = id = std::to_string(choose_session_user(*catalog, identity.role, *value));
    settings.set("role", kNoRole, scope);
  } else if (name == "query_memory_limit" && value && is_above_default(*find_setting(name), *value)) {
    Rights(*catalog, role()).require_superuser("raise query_memory_limit above its default");
  }
  settings.set(name, value, scope);
}

void SessionState::set_transaction_mode(std::string_view name, std::optional<std::string_view> value) {
  Settings checked = settings;
  const std::string of_defaults = "default_" + std::string(name);
  if (value) checked.set(of_defaults, value, Settings::Scope::Transaction);
  planned::TransactionControl control{.action = planned::TransactionControl::Action::SetMode};
  if (name == "transaction_isolation") {
    control.isolation = checked.effects().isolation;
  } else {
    control.read_only = checked.effects().read_only;
  }
  block.control(control);
}

void SessionState::send_notices() {
  if (notices.empty()) return;
  for (const Notice& notice : std::exchange(notices, {})) {
    const Settings::Effects& effects = settings.effects();
    if (notice.severity == Notice::Severity::Warning ? effects.warnings : effects.notices) client.notice(notice);
  }
}

}  // namespace freshet
