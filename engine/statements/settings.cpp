#include "engine/statements/settings.h"

#include <fmt/core.h>

#include <atomic>

#include "common/ascii.h"
#include "common/error.h"

namespace freshet {
namespace {

using Isolation = planned::TransactionControl::Isolation;
using Kind = SettingDefinition::Kind;

bool is_custom(std::string_view name) {
  const size_t dot = name.find('.');
  return dot != std::string_view::npos && dot > 0 && !name.ends_with('.') && !name.starts_with("freshet.");
}

Error unrecognized(std::string_view name) {
  return Error(sqlstate::kUndefinedObject, fmt::format("unrecognized configuration parameter \"{}\"", name))
      .with_hint("SHOW ALL lists the parameters.");
}

}  // namespace

Settings::Settings(uint32_t login_role) {
  State state;
  state[Scope::Default]["session_authorization"] = std::to_string(login_role);
  publish(std::move(state));
}

void Settings::set(std::string_view name, std::optional<std::string_view> value, Scope scope) {
  if (name == "all" && !value) return reset_all(scope);
  if (value && value->size() > kMaxValueBytes) {
    throw Error(sqlstate::kProgramLimitExceeded,
                fmt::format("the value of parameter \"{}\" is longer than {} bytes", name, kMaxValueBytes));
  }
  const SettingDefinition* definition = find_setting(name);
  const std::string key = definition != nullptr ? std::string(definition->name) : lower_case(name);
  State state = *state_;
  if (definition == nullptr) {
    if (!is_custom(key) || key.size() > kMaxValueBytes) throw unrecognized(name);
    state[Scope::Default].try_emplace(key);  // From now on it exists, though perhaps empty.
    if (state[Scope::Default].size() > kMaxCustomSettings + setting_definitions().size()) {
      throw Error(sqlstate::kProgramLimitExceeded,
                  fmt::format("a session can have no more than {} custom parameters", kMaxCustomSettings));
    }
  } else if (definition->kind == Kind::Fixed) {
    throw Error(sqlstate::kCantChangeRuntimeParam, fmt::format("parameter \"{}\" cannot be changed", key));
  }
  std::string checked(value.value_or(state.value(key, Scope::Default)));
  if (definition != nullptr) checked = checked_value(*definition, checked);
  state[Scope::Transaction].erase(key);
  state[scope][key] = std::move(checked);
  publish(std::move(state));
}

void Settings::reset_all(Scope scope) {
  State state = *state_;
  const auto resets = [](const auto& item) { return item.first != "role" && item.first != "session_authorization"; };
  std::erase_if(state[Scope::Transaction], resets);
  std::erase_if(state[scope], resets);
  publish(std::move(state));
}

void Settings::fix(std::string_view name, std::string value) {
  State state = *state_;
  state[Scope::Default][std::string(name)] = std::move(value);
  publish(std::move(state));
}

void Settings::end_transaction() {
  if ((*state_)[Scope::Transaction].empty()) return;
  State state = *state_;
  state[Scope::Transaction].clear();
  publish(std::move(state));
}

Settings::Item Settings::get(std::string_view name) const {
  const SettingDefinition* definition = find_setting(name);
  Item item{.name = definition != nullptr ? std::string(definition->name) : lower_case(name)};
  if (definition == nullptr && !(*state_)[Scope::Default].contains(item.name)) throw unrecognized(name);
  item.value = state_->value(item.name);
  item.reset_value = state_->value(item.name, Scope::Default);
  if (definition == nullptr) return item;
  item.description = definition->description;
  item.type = definition->type();
  if (definition->kind == Kind::Duration) item.unit = "ms";
  if (definition->kind == Kind::Size) item.unit = "kB";
  item.boot_value = definition->choices.front().value;
  item.fixed = definition->kind == Kind::Fixed;
  item.reported = definition->reported;
  return item;
}

std::vector<Settings::Item> Settings::all() const {
  std::vector<Item> items;
  for (const SettingDefinition& definition : setting_definitions()) items.push_back(get(definition.name));
  return items;
}

std::string_view Settings::State::value(std::string_view name, Scope scope) const {
  for (size_t i = static_cast<size_t>(scope) + 1; i-- > 0;) {
    if (const auto found = by_scope[i].find(name); found != by_scope[i].end()) return found->second;
  }
  return find_setting(name)->choices.front().value;
}

void Settings::publish(State state) {
  static std::atomic<uint64_t> versions = 0;
  const auto role = [&](std::string_view name) {
    return static_cast<uint32_t>(std::stoul(std::string(state.value(name))));
  };
  const auto duration = [&](std::string_view name) { return duration_of(state.value(name)); };
  Effects& effects = state.effects;
  effects.time_zone = state.value("TimeZone");
  effects.search_path = split_identifiers(state.value("search_path")).value();
  effects.session_user = role("session_authorization");
  effects.role = state.value("role") == kNoRole ? effects.session_user : role("role");
  for (const Isolation isolation : {Isolation::ReadUncommitted, Isolation::ReadCommitted, Isolation::RepeatableRead}) {
    if (state.value("default_transaction_isolation") == isolation_name(isolation)) effects.isolation = isolation;
  }
  effects.read_only = state.value("default_transaction_read_only") == "on";
  effects.synchronous_commit = state.value("synchronous_commit") != "off";
  effects.warnings = state.value("client_min_messages") != "error";
  effects.notices = effects.warnings && state.value("client_min_messages") != "warning";
  effects.statement_timeout = duration("statement_timeout");
  effects.idle_in_transaction_timeout = duration("idle_in_transaction_session_timeout");
  effects.idle_session_timeout = duration("idle_session_timeout");
  effects.query_memory_limit = bytes_of(state.value("query_memory_limit"));
  state.version = ++versions;
  state_ = std::make_shared<const State>(std::move(state));
}

std::string_view isolation_name(Isolation isolation) {
  if (isolation == Isolation::ReadUncommitted) return "read uncommitted";
  return isolation == Isolation::ReadCommitted ? "read committed" : "repeatable read";
}

}  // namespace freshet
