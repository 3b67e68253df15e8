#include "planner/statements/ddl/quotas.h"

#include <algorithm>
#include <array>

#include "common/ascii.h"
#include "planner/statements/options.h"

namespace freshet::planner {
namespace {

std::array<RolePtr, 2> session_roles(const Context& context) {
  return {context.catalog.find_role(context.session.session_user), context.catalog.find_role(context.session.user)};
}

void add_payer(Relation& relation, const RolePtr& role) {
  if (role == nullptr || role->superuser || std::ranges::count(relation.payers, role->id) > 0) return;
  relation.payers.push_back(role->id);
}

}  // namespace

void apply_quotas(const Context& context, Role& role, std::span<const ast::Option> options) {
  context.rights.require_superuser("set quotas");
  if (role.superuser && std::ranges::any_of(options, [](const ast::Option& option) {
        return lower_case(text_of(option)) != "unlimited";
      })) {
    throw unsupported("a quota on a superuser", "It could lift the quota itself. Give it NOSUPERUSER.");
  }
  check_distinct(options);
  for (const ast::Option& option : options) {
    const std::string& name = option.name.text;
    const auto set = [&](std::optional<int64_t>& quota, const auto& value_of) {
      quota = lower_case(text_of(option)) == "unlimited" ? std::nullopt : std::optional(value_of(option));
    };
    if (name == "views") {
      set(role.quotas.views, [](const ast::Option& count) { return count.value == "0" ? 0 : count_of(count); });
    } else if (name == "state_bytes") {
      set(role.quotas.state_bytes, bytes_of);
    } else if (name == "ingest_rate") {
      set(role.quotas.ingest_rate, count_of);
    } else {
      throw unknown_option(option, "The quotas are views, state_bytes and ingest_rate. Each may be unlimited.");
    }
  }
}

void refuse_limited_manager(const Context& context) {
  for (const RolePtr& role : session_roles(context)) {
    if (role == nullptr || !role->quotas.any()) continue;
    throw Error(sqlstate::kConfigurationLimitExceeded,
                fmt::format("role \"{}\" has a quota, and so cannot manage roles", role->name))
        .with_hint("Ask a superuser, or a role with CREATEROLE that has none.");
  }
}

void charge_to_session(const Context& context, Relation& relation) {
  for (const RolePtr& role : session_roles(context)) add_payer(relation, role);
}

void keep_payers(const Context& context, Relation& relation) {
  if (context.rights.is_superuser()) return relation.payers.clear();
  add_payer(relation, context.catalog.find_role(relation.permissions.owner));
}

}  // namespace freshet::planner
