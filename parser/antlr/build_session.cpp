// SHOW, SET, RESET, DISCARD and transaction control.

#include <algorithm>

#include "common/ascii.h"
#include "parser/antlr/builder.h"

namespace freshet::syntax {
namespace {

using Action = ast::TransactionControl::Action;
using Isolation = ast::TransactionControl::Isolation;

ast::Identifier setting_name(G::SettingNameContext* rule) {
  ast::Identifier name{.position = first(rule).position};
  for (auto* part : rule->identifier()) name.text += (name.text.empty() ? "" : ".") + lower_case(identifier(part).text);
  return name;
}

/// SQL has phrases for some settings, which their first words tell apart.
ast::Identifier setting_of_phrase(const Token& word) {
  switch (word.type) {
    case G::TIME:
      return {"timezone", word.position};
    case G::NAMES:
      return {"client_encoding", word.position};
    case G::SCHEMA:
      return {"search_path", word.position};
    case G::TRANSACTION:
      return {"transaction_isolation", word.position};
    case G::ROLE:
      return {"role", word.position};
    case G::SESSION:
      return {"session_authorization", word.position};
    default:
      return {"all", word.position};
  }
}

ast::Identifier setting(G::SettingPhraseContext* rule) {
  return rule->settingName() ? setting_name(rule->settingName()) : setting_of_phrase(first(rule));
}

/// A name as an item of a list, from which it can be read back whatever it holds.
std::string list_item(const std::string& name) {
  const auto is_plain = [](char c) { return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_'; };
  if (!name.empty() && std::ranges::all_of(name, is_plain)) return name;
  std::string quoted = "\"";
  for (const char c : name) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

ast::TransactionControl with_modes(Action action, G::TransactionModesContext* modes) {
  ast::TransactionControl control{.action = action};
  if (!modes) return control;
  for (auto* mode : modes->transactionMode()) {
    switch (mode->kind->getType()) {
      case G::UNCOMMITTED:
        control.isolation = Isolation::ReadUncommitted;
        break;
      case G::COMMITTED:
        control.isolation = Isolation::ReadCommitted;
        break;
      case G::REPEATABLE:
        control.isolation = Isolation::RepeatableRead;
        break;
      case G::SERIALIZABLE:
        control.isolation = Isolation::Serializable;
        break;
      case G::ONLY:
        control.read_only = true;
        break;
      case G::WRITE:
        control.read_only = false;
        break;
      default:  // DEFERRABLE has a meaning only with SERIALIZABLE.
        break;
    }
  }
  return control;
}

}  // namespace

ast::Statement::Node show(G::ShowContext* rule) {
  if (rule->CREATE())
    return ast::ShowCreate{object_kind(first(rule->objectKind())), qualified_name(rule->qualifiedName())};
  if (rule->MATERIALIZED()) return ast::ShowRelations{ast::ObjectKind::MaterializedView};

  ast::Identifier name = setting(rule->settingPhrase());
  if (name.text == "streams") return ast::ShowRelations{ast::ObjectKind::Stream};
  if (name.text == "tables") return ast::ShowRelations{ast::ObjectKind::Table};
  if (name.text == "views") return ast::ShowRelations{ast::ObjectKind::View};
  if (name.text == "sinks") return ast::ShowRelations{ast::ObjectKind::Sink};
  return ast::ShowSetting{std::move(name)};
}

ast::Statement::Node set(G::SetContext* rule) {
  if (auto* modes = rule->transactionModes()) {
    return with_modes(rule->CHARACTERISTICS() ? Action::SetSessionMode : Action::SetMode, modes);
  }
  ast::SetSetting set{.name = rule->phrase ? setting_of_phrase(token(rule->phrase)) : setting_name(rule->settingName()),
                      .local = rule->LOCAL() != nullptr};
  if (rule->TIME() && last(rule).type == G::LOCAL) return set;
  for (auto* value : rule->optionValue()) {
    const std::string item = set.name.text == "search_path" ? list_item(option_value(value)) : option_value(value);
    if (set.value) {
      *set.value += ", " + item;
    } else {
      set.value = item;
    }
  }
  return set;
}

ast::SetSetting reset(G::ResetSettingContext* rule) { return {.name = setting(rule->settingPhrase()), .reset = true}; }

ast::Discard discard(G::DiscardContext* rule) {
  using enum ast::Discard::Kind;
  constexpr std::pair<std::string_view, ast::Discard::Kind> kKinds[] = {
      {"all", All}, {"plans", Plans}, {"sequences", Sequences}, {"temp", Temporary}, {"temporary", Temporary}};
  for (const auto& [word, kind] : kKinds) {
    if (is_word(last(rule).text, word)) return {kind};
  }
  throw syntax_error(last(rule));
}

ast::TransactionControl transaction(G::TransactionContext* rule) {
  const std::string savepoint = rule->identifier() ? identifier(rule->identifier()).text : "";
  switch (first(rule).type) {
    case G::BEGIN:
      return with_modes(Action::Begin, rule->transactionModes());
    case G::START:
      return with_modes(Action::Start, rule->transactionModes());
    case G::COMMIT:
    case G::END:
      return {Action::Commit};
    case G::SAVEPOINT:
      return {Action::Savepoint, savepoint};
    case G::RELEASE:
      return {Action::Release, savepoint};
    default:
      return {rule->TO() ? Action::RollbackTo : Action::Rollback, savepoint};
  }
}

}  // namespace freshet::syntax
