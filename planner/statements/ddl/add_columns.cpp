// ALTER STREAM | TABLE ... ADD COLUMN.

#include <algorithm>

#include "planner/statements/ddl/columns.h"
#include "planner/statements/ddl/connector_link.h"
#include "planner/statements/ddl/constraints.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/definition_text.h"
#include "planner/statements/ddl/objects.h"
#include "planner/statements/ddl/pin_columns.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

void refuse_derived(const Relation& relation, size_t position) {
  if (relation.kind == RelationKind::Stream || relation.kind == RelationKind::Table) return;
  throw unsupported(fmt::format("ADD COLUMN on a {}", kind_name(relation.kind)),
                    relation.sink ? "A sink keeps the columns that it was made with. Create another."
                                  : "Use CREATE OR REPLACE VIEW, with the new column last in its query.")
      .at(position);
}

void refuse_other_columns(const ast::Expr& syntax, const ast::Identifier& own, const Relation& relation) {
  const auto* column = syntax.as<ast::ColumnRef>();
  if (column != nullptr && column->names.back() != own.text &&
      std::ranges::count(relation.columns, column->names.back(), &Field::name) > 0) {
    throw unsupported("adding a column whose CHECK reads others", "A view can list the rows that break the rule.")
        .at(syntax.position);
  }
  for (const ast::Expr& operand : syntax.operands) refuse_other_columns(operand, own, relation);
}

/// All that would need a look at each row that there is.
void refuse_constraints(const ast::ColumnDefinition& column, const Relation& relation) {
  using enum ast::Constraint::Kind;
  for (const ast::Constraint& constraint : column.constraints) {
    if (constraint.kind == Generated) {
      throw unsupported("adding a generated column", "Compute it in a view.").at(constraint.position);
    }
    if (constraint.kind == PrimaryKey || constraint.kind == Unique) {
      throw unsupported("adding a column with a key", "Add the column to a table, and then use CREATE UNIQUE INDEX.")
          .at(constraint.position);
    }
    if (constraint.kind == Check) refuse_other_columns(*constraint.expr, column.name, relation);
  }
}

/// Before the hidden columns, so that the user's stay first.
void insert_column(Relation& relation, const Field& column, ColumnRule rule) {
  if (relation.has_row_number()) ++relation.key.front();
  if (relation.arrival) ++*relation.arrival;
  relation.columns.insert(relation.columns.begin() + relation.visible_columns++, column);
  relation.rules.push_back(std::move(rule));
}

class ColumnAdder {
 public:
  /// `family` is the relation and then its companions.
  ColumnAdder(Context& context, std::vector<Relation>& family)
      : context_(context), family_(family), relation_(family.front()), next_id_(context.catalog.next_id()) {}

  /// False if IF NOT EXISTS finds it there.
  bool add(const ast::AddColumns::Item& item) {
    if (!claim(item)) return false;
    refuse_constraints(item.column, relation_);

    // As the one column of a stream, which has no row number.
    const ast::CreateRelation syntax{.name = {.position = item.column.name.position}, .columns = {item.column}};
    Relation alone{.kind = RelationKind::Stream, .schema_name = relation_.schema_name, .name = relation_.name};
    define_columns(context_, syntax, alone);
    const Field& column = alone.columns.front();
    ColumnRule& rule = alone.rules.front();
    rule.backfill = rule.default_value.value_or(null_of(column.type));
    if (is_volatile(*rule.backfill)) {
      throw unsupported("adding a column with a volatile DEFAULT", "All earlier rows get one value. Give a constant.")
          .at(item.column.name.position);
    }

    for (Check& check : alone.checks) add_check(std::move(check), item.column);
    append_column_text(relation_.definition, std::span(relation_.columns).first(relation_.visible_columns), item.text);
    insert_column(relation_, column, rule);
    for (Relation& companion : std::span(family_).subspan(1)) {
      insert_column(companion, column, {.backfill = rule.backfill});
      if (companion.late_rows_of) companion.definition = relation_.definition;
    }
    check_feedable(relation_, syntax);
    return true;
  }

 private:
  bool claim(const ast::AddColumns::Item& item) {
    const ast::Identifier& name = item.column.name;
    if (std::ranges::count(relation_.columns, name.text, &Field::name) == 0) {
      if (relation_.visible_columns < kMaxColumns) return true;
      throw error_at(name.position, sqlstate::kTooManyColumns, "tables can have at most {} columns", kMaxColumns);
    }
    const std::string message =
        fmt::format(R"(column "{}" of relation "{}" already exists)", name.text, relation_.name);
    if (!item.if_not_exists) throw Error(sqlstate::kDuplicateColumn, message).at(name.position);
    context_.notices.push_back({.code = sqlstate::kDuplicateColumn, .message = message + ", skipping"});
    return false;
  }

  void add_check(Check check, const ast::ColumnDefinition& column) {
    const auto is_taken = [&](const std::string& name) {
      return name == relation_.key_name || std::ranges::count(relation_.checks, name, &Check::name) > 0 ||
             std::ranges::count(relation_.indexes, name, &Index::name) > 0;
    };
    if (is_taken(check.name)) {
      if (std::ranges::count(column.constraints, check.name, &ast::Constraint::name) > 0) {
        throw error_at(column.name.position, sqlstate::kDuplicateObject,
                       R"(constraint "{}" for relation "{}" already exists)", check.name, relation_.name);
      }
      const Relation named{.name = relation_.name, .columns = {{.name = column.name.text}}};
      check.name = default_name(named, std::vector<uint32_t>{0}, "check", is_taken);
    }
    for_each_column(check.condition, [&](Expr& read) { read.index = relation_.visible_columns; });
    check.id = next_id_++;
    relation_.checks.push_back(std::move(check));
    std::ranges::sort(relation_.checks, {}, &Check::name);
  }

  Context& context_;
  std::vector<Relation>& family_;
  Relation& relation_;
  RelationId next_id_;
};

/// The functions that new defaults and checks call.
void add_uses(const Definitions& used, Relation& relation) {
  for (const BoundName& name : used.bound_names()) {
    const auto is_same = [&](const BoundName& other) {
      return other.id == name.id && other.schema == name.schema && other.name == name.name;
    };
    if (std::ranges::none_of(relation.bound_names, is_same)) relation.bound_names.push_back(name);
    if (std::ranges::count(relation.uses, name.id) == 0) relation.uses.push_back(name.id);
  }
}

}  // namespace

planned::ChangeCatalog plan_action(Context& context, const ast::AddColumns& syntax) {
  planned::ChangeCatalog plan{.tag = alter_tag(syntax.object), .names = syntax.object.name.name + " ADD COLUMN"};
  const RelationPtr old = find_altered_relation(context, syntax.object, syntax.if_exists);
  if (old == nullptr) return plan;
  refuse_derived(*old, syntax.object.name.position);
  if (old->connector) context.rights.require_superuser("change what a connector reads");

  std::vector<Relation> family = with_companions(context.catalog, *old);
  ColumnAdder adder(context, family);
  bool has_added = false;
  for (const ast::AddColumns::Item& item : syntax.items) has_added |= adder.add(item);
  if (!has_added) return plan;
  add_uses(context.definitions, family.front());

  plan.change.relations = family;
  for (const Relation& relation : family) {
    const auto added = std::span(relation.columns).first(relation.visible_columns).subspan(old->visible_columns);
    pin_columns(context, *context.catalog.find(relation.id), added, plan.change);
  }
  return plan;
}

}  // namespace freshet::planner
