#include "planner/statements/ddl/connector_link.h"

#include <algorithm>

#include "common/ascii.h"
#include "parser/secrets.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/options.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

void refuse_metadata(const ast::CreateRelation& syntax) {
  for (const ast::ColumnDefinition& column : syntax.columns) {
    for (const ast::Constraint& constraint : column.constraints) {
      if (constraint.kind != ast::Constraint::Kind::Metadata) continue;
      throw error_at(constraint.position, sqlstate::kInvalidTableDefinition, "a METADATA column needs a connector");
    }
  }
}

void check_table_feedable(const Relation& table, size_t position) {
  if (table.has_row_number()) {
    throw error_at(position, sqlstate::kInvalidTableDefinition, "a table with a connector needs a primary key")
        .with_hint("The key says which row a change is to. Use a stream for events that have none.");
  }
  if (!table.indexes.empty()) {
    throw unsupported("UNIQUE on a table with a connector", "The other system decides what the table holds.")
        .at(position);
  }
  if (std::ranges::any_of(table.rules, [](const ColumnRule& rule) { return rule.default_value.has_value(); })) {
    throw unsupported("DEFAULT in a table with a connector", "Leave it out: every value comes from the other system.")
        .at(position);
  }
  if (std::ranges::any_of(table.key, [&](uint32_t column) { return table.rules[column].generated.has_value(); })) {
    throw unsupported("a generated column in the key of a table with a connector", "Compute it in a view.")
        .at(position);
  }
}

}  // namespace

bool names_connector(std::span<const ast::Option> options) {
  return std::ranges::any_of(options, [](const ast::Option& option) { return option.name.text == "connector"; });
}

void add_connector_option(Relation& relation, const ast::Option& option) {
  if (!relation.connector) relation.connector.emplace();
  if (option.name.text == "connector") {
    relation.connector->name = lower_case(text_of(option));
  } else {
    relation.connector->options.push_back({option.name.text, text_of(option)});
  }
}

void finish_connector(const Context& context, Relation& relation) {
  context.rights.require_superuser("use a connector");
  relation.definition = with_secret_options_hidden(relation.definition);
}

void check_feedable(const Relation& relation, const ast::CreateRelation& syntax) {
  if (!relation.connector) return refuse_metadata(syntax);
  if (relation.kind == RelationKind::Table) check_table_feedable(relation, syntax.name.position);
  if (relation.event_time && relation.event_time->late_rows == LateRows::Error) {
    throw unsupported("late_rows = 'error' with a connector", "There is no statement to fail. Use 'side_output'.")
        .at(syntax.name.position);
  }
}

planned::ChangeCatalog plan_action(Context& context, const ast::SteerConnector& syntax) {
  using enum ast::SteerConnector::Action;
  const size_t position = syntax.name.position;
  const RelationKind kind = relation_kind(syntax.kind, position);
  Relation relation = *context.relation_or_sink(syntax.name);
  context.rights.require_owner(relation);
  check_kind(relation, kind, "ALTER", position);
  if (!relation.connector) {
    throw error_at(position, sqlstate::kObjectNotInPrerequisiteState, "{} has no connector", describe(relation));
  }
  if (syntax.action == Reset && relation.sink) {
    throw unsupported("RESET of a sink", "Drop the sink and create it again.").at(position);
  }

  planned::ChangeCatalog plan{.tag = command("ALTER", kind), .names = relation.name};
  if (syntax.action == Reset) {
    plan.reset_to = syntax.point;
  } else {
    relation.connector->paused = syntax.action == Pause;
  }
  if (syntax.action == Reset || (syntax.action == Resume && relation.sink)) ++relation.connector->generation;
  plan.change.relations.push_back(std::move(relation));
  return plan;
}

}  // namespace freshet::planner
