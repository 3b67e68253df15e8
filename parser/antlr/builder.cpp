// From the kind of a statement to what builds it.

#include "parser/antlr/builder.h"

namespace freshet::syntax {
namespace {

ast::Drop drop(G::DropContext* rule) {
  return {object_kind(first(rule->objectKind())), qualified_names(rule->qualifiedNames()), rule->IF() != nullptr,
          rule->CASCADE() != nullptr};
}

ast::CreateSchema create_schema(G::CreateSchemaContext* rule) {
  ast::CreateSchema schema{.if_not_exists = rule->ifNotExists() != nullptr};
  if (rule->roleName()) schema.owner = role_name(rule->roleName());
  schema.name =
      rule->identifier() ? identifier(rule->identifier()) : ast::Identifier{.position = schema.owner->position};
  return schema;
}

}  // namespace

ast::Statement Builder::statement(G::StatementContext* rule) {
  return {statement_node(rule), first(rule).position, last(rule).end()};
}

ast::Statement::Node Builder::statement_node(G::StatementContext* rule) {
  switch (child(rule)->getRuleIndex()) {
    case G::RuleDataStatement:
      return data_statement(rule->dataStatement());
    case G::RuleCopy:
      return copy(rule->copy());
    case G::RuleCreateRelation:
      return create_relation(rule->createRelation());
    case G::RuleCreateTableAs:
      return create_table_as(rule->createTableAs());
    case G::RuleCreateView:
      return create_view(rule->createView());
    case G::RuleCreateIndex:
      return create_index(rule->createIndex());
    case G::RuleDrop:
      return drop(rule->drop());
    case G::RuleCreateSchema:
      return create_schema(rule->createSchema());
    case G::RuleDropSchema:
      return ast::DropSchema{identifiers(rule->dropSchema()->identifiers()), rule->dropSchema()->IF() != nullptr,
                             rule->dropSchema()->CASCADE() != nullptr};
    case G::RuleCreateFunction:
      return create_function(rule->createFunction());
    case G::RuleDropFunction:
      return drop_function(rule->dropFunction());
    case G::RuleTruncate:
      return ast::Truncate{qualified_names(rule->truncate()->qualifiedNames()), rule->truncate()->CASCADE() != nullptr};
    case G::RuleAdvanceWatermark:
      return advance_watermark(rule->advanceWatermark());
    case G::RuleCreateSink:
      return create_sink(rule->createSink());
    case G::RuleSteerConnector:
      return steer_connector(rule->steerConnector());
    case G::RuleExplain:
      return explain(rule->explain());
    case G::RuleShow:
      return show(rule->show());
    case G::RuleSet:
      return set(rule->set());
    case G::RuleResetSetting:
      return reset(rule->resetSetting());
    case G::RuleTransaction:
      return transaction(rule->transaction());
    case G::RuleComment:
      return comment(rule->comment());
    case G::RuleAlter:
      return alter(rule->alter());
    case G::RuleCreateRole:
      return create_role(rule->createRole());
    case G::RuleAlterRole:
      return alter_role(rule->alterRole());
    case G::RuleDropRole:
      return ast::DropRole{identifiers(rule->dropRole()->identifiers()), rule->dropRole()->IF() != nullptr};
    case G::RuleGrant:
      return grant(rule->grant());
    case G::RuleSubscribe:
      return subscribe(rule->subscribe());
    case G::RuleDeclareCursor:
      return declare_cursor(rule->declareCursor());
    case G::RuleFetch:
      return fetch(rule->fetch());
    case G::RuleCloseCursor:
      return ast::CloseCursor{optional_identifier(rule->closeCursor()->identifier())};
    case G::RulePrepare:
      return prepare(rule->prepare());
    case G::RuleExecute:
      return ast::Execute{identifier(rule->execute()->identifier()), exprs(rule->execute()->exprs())};
    case G::RuleDeallocate:
      return ast::Deallocate{optional_identifier(rule->deallocate()->identifier())};
    case G::RuleDiscard:
      return discard(rule->discard());
    case G::RuleUnlisten:
      return ast::Unlisten{};
    case G::RuleBackup:
      return ast::Backup{string_of(rule->backup()->STRING()), last(rule).position};
    default:
      return ast::Checkpoint{};
  }
}

ast::Statement::Node Builder::data_statement(G::DataStatementContext* rule) {
  auto* with = rule->withClause();
  if (rule->queryBody()) return query(with, rule->queryBody());
  if (rule->insert()) return insert(rule->insert(), with_clause(with));
  if (rule->update()) return update(rule->update(), with_clause(with));
  return delete_from(rule->deleteFrom(), with_clause(with));
}

}  // namespace freshet::syntax
