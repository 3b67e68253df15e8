// Roles, GRANT and REVOKE.

#include "common/ascii.h"
#include "parser/antlr/builder.h"

namespace freshet::syntax {
namespace {

template <typename T>
void set_once(std::optional<T>& option, T value, const Token& word) {
  if (option) throw redundant_option(word);
  option = std::move(value);
}

/// An option that is one word, such as LOGIN or NOLOGIN.
void add_flag(const Token& word, ast::RoleOptions& options) {
  const std::string spelled = lower_case(word.text);
  const bool on = !spelled.starts_with("no");
  const std::string name = spelled.substr(on ? 0 : 2);
  if (name == "superuser") return set_once(options.superuser, on, word);
  if (name == "login") return set_once(options.login, on, word);
  if (name == "inherit") return set_once(options.inherit, on, word);
  if (name == "createrole") return set_once(options.create_role, on, word);
  if (name == "createdb") return set_once(options.create_database, on, word);

  // No role has these, so to be without them asks for nothing.
  if (spelled == "noreplication" || spelled == "nobypassrls") return;
  for (const std::string_view refused : {"REPLICATION", "BYPASSRLS", "ADMIN", "SYSID", "UNENCRYPTED"}) {
    if (spelled == lower_case(refused)) throw unsupported(refused, "Leave it out.").at(word.position);
  }
  throw error_near("unrecognized role option", word.text, word.position);
}

ast::RoleOptions role_options(const std::vector<G::RoleOptionContext*>& rules) {
  ast::RoleOptions options;
  for (auto* rule : rules) {
    const Token& word = first(rule);
    if (rule->PASSWORD()) {
      ast::RoleOptions::Password password{.position = last(rule).position};
      if (rule->STRING()) password.secret = string_of(rule->STRING());
      set_once(options.password, std::move(password), word);
    } else if (rule->CONNECTION()) {
      const int32_t limit = integer_value(last(rule)) * (rule->MINUS() ? -1 : 1);
      if (limit < -1) {
        throw Error(sqlstate::kInvalidParameterValue, "invalid connection limit: " + std::to_string(limit))
            .at(word.position);
      }
      set_once(options.connection_limit, limit, word);
    } else if (rule->QUOTA()) {
      set_once(options.quotas, option_list(rule->optionList()), word);
    } else if (!rule->VALID()) {
      add_flag(word, options);
    } else if (!is_word(string_of(rule->STRING()), "infinity")) {
      throw unsupported("VALID UNTIL", "When the time comes, use ALTER ROLE ... NOLOGIN.").at(word.position);
    }
  }
  return options;
}

std::vector<ast::RoleName> role_names(G::RoleNamesContext* list) {
  std::vector<ast::RoleName> names;
  for (auto* name : list->roleName()) names.push_back(role_name(name));
  return names;
}

void add_target(G::GrantTargetContext* rule, ast::GrantPrivileges& grant) {
  using enum ast::GrantPrivileges::Target;
  if (rule->qualifiedNames()) {
    grant.objects = qualified_names(rule->qualifiedNames());
    return;
  }
  grant.target = rule->TABLES() ? RelationsInSchemas : rule->SCHEMA() ? Schemas : Databases;
  for (auto& [name, position] : identifiers(rule->identifiers())) {
    grant.objects.push_back({.name = std::move(name), .position = position});
  }
}

}  // namespace

ast::RoleName role_name(G::RoleNameContext* rule) {
  using enum ast::RoleName::Kind;
  const auto [name, position] = identifier(rule);
  if (rule->identifier()) return {name == "public" ? Public : Named, name, position};
  if (name == "current_user" || name == "current_role") return {CurrentUser, name, position};
  if (name == "session_user") return {SessionUser, name, position};
  throw syntax_error(first(rule));
}

ast::CreateRole create_role(G::CreateRoleContext* rule) {
  ast::CreateRole role{identifier(rule->identifier()), role_options(rule->roleOption())};
  if (!role.options.login && rule->roleWord()->USER()) role.options.login = true;
  for (auto* membership : rule->membership()) {
    auto& list = membership->IN() ? role.member_of : role.members;
    if (!list.empty()) throw redundant_option(first(membership));
    list = role_names(membership->roleNames());
  }
  return role;
}

ast::AlterRole alter_role(G::AlterRoleContext* rule) {
  return {role_name(rule->roleName()), role_options(rule->roleOption())};
}

/// With no grant options no privilege depends on another, so CASCADE and RESTRICT are alike.
ast::Statement::Node grant(G::GrantContext* rule) {
  const bool revoke = rule->REVOKE() != nullptr;
  auto* granted = rule->granted();
  std::vector<ast::Identifier> words;
  for (auto* word : granted->privilege()) words.push_back(identifier(word));

  if (!granted->grantTarget()) {
    if (granted->ALL()) throw syntax_error(token(revoke ? rule->FROM() : rule->TO()));
    return ast::GrantRoles{revoke, std::move(words), role_names(rule->roleNames())};
  }
  ast::GrantPrivileges result{
      .revoke = revoke, .privileges = std::move(words), .grantees = role_names(rule->roleNames())};
  add_target(granted->grantTarget(), result);
  return result;
}

}  // namespace freshet::syntax
