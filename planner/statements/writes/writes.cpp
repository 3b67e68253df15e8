#include "planner/statements/writes/writes.h"
#include "planner/statements/relations.h"

#include <array>

#include "planner/binder/common_tables.h"
#include "planner/binder/select_list.h"
#include "planner/expressions/overloads.h"
#include "planner/optimizer/optimizer.h"
#include "planner/subqueries/unnest.h"

namespace freshet::planner {
namespace {

Relation given_relation(Schema columns) {
  const auto count = static_cast<uint32_t>(columns.size());
  return {.id = planned::Sequel::kGivenRows,
          .kind = RelationKind::System,
          .schema_name = {},
          .columns = std::move(columns),
          .visible_columns = count};
}

}  // namespace

RelationPtr write_target(Context& context, const ast::QualifiedName& name, Write write) {
  constexpr std::array kVerbs = {"insert into", "copy to", "update", "delete from", "truncate"};
  RelationPtr target = context.relation(name);
  const auto refuse = [&](sqlstate::Code code, std::string detail) {
    return error_at(name.position, code, "cannot {} {} \"{}\"", kVerbs.at(static_cast<size_t>(write)),
                    kind_name(target->kind), target->name)
        .with_detail(std::move(detail));
  };
  if (target->is_view() || target->kind == RelationKind::NamedQuery) {
    const bool plain =
        target->kind != RelationKind::MaterializedView && write != Write::Copy && write != Write::Truncate;
    throw refuse(plain ? sqlstate::kObjectNotInPrerequisiteState : sqlstate::kWrongObjectType,
                 "A view changes only with the relations that it reads.");
  }
  if (is_built_in(*target)) throw refuse(sqlstate::kInsufficientPrivilege, "It is read-only.");
  if (target->kind == RelationKind::Table && target->connector) {
    throw refuse(sqlstate::kWrongObjectType, "It changes only through its connector.");
  }
  if (target->kind == RelationKind::Stream && write >= Write::Update) {
    throw refuse(sqlstate::kWrongObjectType, "A stream is append-only.").with_hint("Use a table for rows that change.");
  }
  if (target->late_rows_of) {
    throw refuse(sqlstate::kWrongObjectType, fmt::format("It takes only the late rows of \"{}\".",
                                                         context.catalog.find(*target->late_rows_of)->name));
  }
  using Kind = planned::Access::Kind;
  constexpr std::array kAccesses = {Kind::Insert, Kind::Insert, Kind::Update, Kind::Delete, Kind::Truncate};
  context.note_access(*target, kAccesses.at(static_cast<size_t>(write)));
  return target;
}

Expr default_of(const Context& context, const Relation& target, uint32_t column) {
  Expr value = target.rules[column].default_value.value_or(null_of(target.columns[column].type));
  plan::walk(value, [&](Expr& part) {
    if (part.kind != Expr::Kind::Call || !part.function->zoned || is_variadic(part.function->parameters)) return;
    part.arguments.back() = time_zone_of(context);
  });
  return value;
}

std::vector<Expr> with_defaults(const Context& context, const Relation& target, const Schema& rows,
                                std::span<const uint32_t> given) {
  std::vector<Expr> row;
  for (uint32_t i = 0; i < target.visible_columns; ++i) row.push_back(default_of(context, target, i));
  for (size_t i = 0; i < given.size(); ++i) row[given[i]] = column_of(rows, i);
  return row;
}

void compute_generated(const Relation& target, std::span<Expr> row) {
  for (uint32_t i = 0; i < target.visible_columns; ++i) {
    if (!target.rules[i].generated) continue;
    Expr value = *target.rules[i].generated;
    substitute(value, row);
    row[i] = std::move(value);
  }
}

Node with_generated(const Relation& target, Node rows, size_t first) {
  std::vector<Expr> columns = columns_of(rows.schema);
  compute_generated(target, std::span(columns).subspan(first));
  Node result = project(std::move(rows), std::move(columns));
  for (size_t i = first; i < first + target.visible_columns; ++i)
    result.schema[i] = {target.columns[i - first].name, target.columns[i - first].type};
  return result;
}

Node given_rows(Schema columns) { return scan(given_relation(std::move(columns))); }

planned::Sequel plan_sequel(Context& context, Schema given, Node rows) {
  Catalog catalog = context.catalog;
  catalog.add(given_relation(std::move(given)));
  planned::Sequel sequel{optimize(unnest(context, std::move(rows)), catalog)};
  sequel.inputs.add(*catalog.find(planned::Sequel::kGivenRows));
  for (const RelationId id : plan::scanned_relations(sequel.rows)) sequel.inputs.add(*catalog.find(id));
  return sequel;
}

std::optional<planned::Sequel> plan_returning(Context& context, const ast::With& with, const Scope& scope,
                                              std::span<const ast::SelectItem> items) {
  if (items.empty()) return std::nullopt;
  const CommonTables tables(context, with);
  ExpressionBinder binder(context, scope, {.name = "RETURNING", .lifts_literals = true});
  SelectList list = bind_select_list(context, binder, items, {});
  context.origins = list.origins(scope);
  std::vector<Expr> columns;
  for (Typed& column : list.columns) columns.push_back(std::move(column.expr));
  return plan_sequel(context, scope.row, project(given_rows(scope.row), std::move(columns), list.names));
}

}  // namespace freshet::planner
