// COMMENT ON, and ALTER of all but a role's options.

#include "parser/antlr/builder.h"

namespace freshet::syntax {
namespace {

using Kind = ast::ObjectName::Kind;

ast::ObjectName object_name(G::ObjectNameContext* rule) {
  if (rule->objectKind()) return {Kind::Relation, object_kind(first(rule)), qualified_name(rule->qualifiedName())};
  if (rule->signature()) {
    auto [name, parameters] = signature(rule->signature());
    return {.kind = Kind::Function, .name = std::move(name), .parameters = std::move(parameters)};
  }
  auto [name, position] = identifier(rule->identifier());
  return {.kind = rule->SCHEMA() ? Kind::Schema : Kind::Role, .name = {.name = std::move(name), .position = position}};
}

ast::ObjectName column_name(G::ColumnNameContext* rule) {
  return {.kind = Kind::Column,
          .name = {rule->schema ? identifier(rule->schema).text : "", identifier(rule->relation).text,
                   first(rule).position},
          .column = identifier(rule->column)};
}

}  // namespace

ast::Comment comment(G::CommentContext* rule) {
  auto* object = rule->objectName();
  if (object && object->IF()) throw syntax_error(token(object->EXISTS()));
  ast::Comment result{object ? object_name(object) : column_name(rule->columnName())};
  if (rule->STRING()) result.text = string_of(rule->STRING());
  if (result.text == "") result.text.reset();
  return result;
}

ast::SteerConnector steer_connector(G::SteerConnectorContext* rule) {
  ast::SteerConnector steer{object_kind(token(rule->kind)), qualified_name(rule->qualifiedName())};
  if (rule->RESUME()) steer.action = ast::SteerConnector::Action::Resume;
  if (rule->RESET()) steer.action = ast::SteerConnector::Action::Reset;
  if (rule->optionValue()) steer.point = option_value(rule->optionValue());
  if (rule->STRING()) steer.point = string_of(rule->STRING());
  if (rule->INTEGER()) {
    if (rule->TIMESTAMP()) throw syntax_error(last(rule));
    steer.point = last(rule).text;
  }
  return steer;
}

ast::Statement::Node Builder::alter(G::AlterContext* rule) {
  ast::ObjectName object = object_name(rule->objectName());
  const bool if_exists = rule->objectName()->IF() != nullptr;
  if (rule->OWNER()) {
    if (object.kind == Kind::Role) throw syntax_error(token(rule->OWNER()));
    return ast::ChangeOwner{std::move(object), if_exists, role_name(rule->roleName())};
  }
  if (!rule->RENAME()) {
    const Token& verb = after(last(rule->objectName()));
    if (object.kind != Kind::Relation || object.relation_kind == ast::ObjectKind::Index) {
      throw unsupported("this form of ALTER", "Drop the object and create it again.").at(verb.position);
    }
    if (rule->optionList()) {
      ast::SetOptions set{std::move(object), if_exists, verb.type == G::RESET, option_list(rule->optionList())};
      for (const ast::Option& option : set.options) {
        if (!set.reset || !option.value) continue;
        throw Error(sqlstate::kSyntaxError, "RESET must not include values for parameters").at(option.value_position);
      }
      return set;
    }
    ast::AddColumns add{std::move(object), if_exists};
    for (auto* item : rule->addColumn()) {
      auto* column = item->columnDefinition();
      add.items.push_back({column_definition(column), item->ifNotExists() != nullptr, text_of(column)});
    }
    return add;
  }
  if (rule->column) {
    if (object.kind != Kind::Relation || object.relation_kind == ast::ObjectKind::Index) {
      throw syntax_error(rule->COLUMN() ? token(rule->COLUMN()) : first(rule->column));
    }
    object.kind = Kind::Column;
    object.column = identifier(rule->column);
  }
  return ast::Rename{std::move(object), if_exists, identifier(rule->name)};
}

}  // namespace freshet::syntax
