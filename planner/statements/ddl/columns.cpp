#include "planner/statements/ddl/columns.h"

#include <algorithm>

#include "planner/expressions/expression_binder.h"
#include "planner/expressions/type_names.h"
#include "planner/statements/ddl/constraints.h"
#include "planner/statements/ddl/stream_options.h"
#include "planner/statements/relations.h"

namespace freshet::planner {
namespace {

using enum ast::Constraint::Kind;

const ast::Constraint* find_constraint(const ast::ColumnDefinition& column, ast::Constraint::Kind kind) {
  const auto found = std::ranges::find(column.constraints, kind, &ast::Constraint::kind);
  return found == column.constraints.end() ? nullptr : &*found;
}

void for_each_column_named(const ast::Expr& syntax, const auto& visit) {
  if (const auto* column = syntax.as<ast::ColumnRef>()) visit(column->names.back(), syntax.position);
  for (const ast::Expr& operand : syntax.operands) for_each_column_named(operand, visit);
}

void check_constraints_agree(const ast::ColumnDefinition& column) {
  bool has_value = false;
  for (const ast::Constraint& constraint : column.constraints) {
    const bool gives_value = constraint.kind == Default || constraint.kind == Generated || constraint.kind == Metadata;
    if (gives_value && std::exchange(has_value, true)) {
      throw error_at(constraint.position, sqlstate::kSyntaxError,
                     "more than one default or generation expression specified for column \"{}\"", column.name.text);
    }
  }
  if (const ast::Constraint* null = find_constraint(column, Null);
      null != nullptr && find_constraint(column, NotNull)) {
    throw error_at(null->position, sqlstate::kSyntaxError, "conflicting NULL/NOT NULL declarations for column \"{}\"",
                   column.name.text);
  }
}

Expr bind_default(Context& context, const ast::Expr& syntax, const Field& column) {
  for_each_column_named(syntax, [](const std::string&, size_t position) {
    throw error_at(position, sqlstate::kFeatureNotSupported, "cannot use column reference in DEFAULT expression");
  });
  const Scope no_columns;
  Typed value = ExpressionBinder(context, no_columns, {.name = "DEFAULT expressions"}).bind(syntax);
  refuse_subqueries(value, "DEFAULT expression");
  Expr result = assign(context, std::move(value), column, "default expression");
  check_complexity(result);
  return result;
}

/// Gives `column` the type of the expression, if it has none.
Expr bind_generated(Context& context, const ast::Expr& syntax, const Scope& stored, Field& column) {
  for_each_column_named(syntax, [&](const std::string& name, size_t position) {
    if (stored.has_column(name) || std::ranges::count(stored.row, name, &Field::name) == 0) return;
    throw error_at(position, sqlstate::kInvalidObjectDefinition,
                   "cannot use generated column \"{}\" in column generation expression", name);
  });
  Typed value = ExpressionBinder(context, stored, {.name = "column generation expressions"}).bind(syntax);
  refuse_subqueries(value, "column generation expression");
  if (!is_immutable(value.expr)) {
    throw error_at(value.position, sqlstate::kInvalidObjectDefinition, "generation expression is not immutable")
        .with_hint("A DEFAULT may read the clock.");
  }
  if (column.type.id == TypeId::Unknown) column.type = value.type() == TypeId::Unknown ? TypeId::Text : value.expr.type;
  Expr result = assign(context, std::move(value), column, "default expression");
  check_complexity(result);
  return result;
}

bool is_proctime(const ast::Expr& syntax) {
  const auto* call = syntax.as<ast::Call>();
  return call != nullptr && call->name.schema.empty() && call->name.name == "proctime" && syntax.operands.empty() &&
         !call->star && !call->filter && !call->over;
}

/// Until the commit fills the column in, it holds the time of the transaction.
Expr bind_processing_time(Relation& relation, uint32_t index, size_t position) {
  Field& column = relation.columns[index];
  if (relation.kind != RelationKind::Stream) {
    throw unsupported("PROCTIME() in a table", "Use DEFAULT now(), or a stream.").at(position);
  }
  if (relation.processing_time) {
    throw error_at(position, sqlstate::kInvalidTableDefinition, "a stream can have only one PROCTIME() column");
  }
  if (column.type.id != TypeId::Unknown && column.type != Type(TypeId::TimestampTz)) {
    throw error_at(position, sqlstate::kDatatypeMismatch,
                   "PROCTIME() is of type timestamp with time zone, but column \"{}\" is of type {}", column.name,
                   column.type.name());
  }
  column = {.name = column.name, .type = TypeId::TimestampTz, .nullable = false};
  relation.processing_time = index;
  return call("now", {});
}

void bind_rules(Context& context, const ast::CreateRelation& syntax, Relation& relation) {
  Scope stored = Scope::of(relation.name, relation.columns, relation.visible_columns);
  std::erase_if(stored.ranges[0].columns,
                [&](uint32_t i) { return find_constraint(syntax.columns[i], Generated) != nullptr; });
  for (uint32_t i = 0; i < syntax.columns.size(); ++i) {
    ColumnRule& rule = relation.rules.emplace_back();
    if (const ast::Constraint* constraint = find_constraint(syntax.columns[i], Metadata)) {
      rule.metadata = constraint->text.empty() ? relation.columns[i].name : constraint->text;
    }
    if (const ast::Constraint* constraint = find_constraint(syntax.columns[i], Default)) {
      rule.default_value = bind_default(context, *constraint->expr, relation.columns[i]);
      rule.text = constraint->text;
    }
    if (const ast::Constraint* constraint = find_constraint(syntax.columns[i], Generated)) {
      rule.generated = is_proctime(*constraint->expr)
                           ? bind_processing_time(relation, i, constraint->expr->position)
                           : bind_generated(context, *constraint->expr, stored, relation.columns[i]);
      rule.text = constraint->text;
    }
  }
}

/// The d of `column - d`, or zero for the column alone.
int64_t bind_delay(Context& context, const ast::Watermark& syntax) {
  constexpr int64_t kLongest = 365'000 * kMicrosPerDay;
  const auto* minus = syntax.expr.as<ast::Operator>();
  const bool subtracts = minus != nullptr && minus->name == "-" && syntax.expr.operands.size() == 2;
  const auto* column = (subtracts ? syntax.expr.operands[0] : syntax.expr).as<ast::ColumnRef>();
  if (column == nullptr || column->names != std::vector{syntax.column.text}) {
    throw error_at(start_of(syntax.expr), sqlstate::kInvalidTableDefinition,
                   "a watermark must be its column less a constant interval")
        .with_hint(fmt::format("For example: WATERMARK FOR {0} AS {0} - INTERVAL '5' SECOND.", syntax.column.text));
  }
  if (!subtracts) return 0;
  const ast::Expr& amount = syntax.expr.operands[1];
  const Interval delay = bind_constant(context, amount, TypeId::Interval, "WATERMARK").as<Interval>();
  if (delay.months != 0 || delay.span() < 0 || delay.span() > kLongest) {
    throw error_at(start_of(amount), sqlstate::kInvalidParameterValue, "invalid delay for a watermark")
        .with_hint("It is from 0 to 365000 days, and has no months or years.");
  }
  return static_cast<int64_t>(delay.span());
}

void define_watermark(Context& context, const ast::Watermark& syntax, Relation& stream) {
  const uint32_t column = find_column(stream, syntax.column);
  if (column == stream.processing_time) {
    if (bind_delay(context, syntax) == 0) return;
    throw error_at(start_of(syntax.expr), sqlstate::kInvalidTableDefinition,
                   "a watermark on processing time takes no delay")
        .with_hint("It is the clock, and no row is ever behind that.");
  }
  Field& field = stream.columns[column];
  if (!is_timestamp(field.type.id)) {
    throw error_at(syntax.column.position, sqlstate::kDatatypeMismatch,
                   "event time \"{}\" must be a timestamp, not type {}", field.name, field.type.name());
  }
  field.nullable = false;
  stream.event_time = {
      .column = column, .delay = bind_delay(context, syntax), .max_future = default_max_future(field.type.id)};
}

}  // namespace

void define_columns(Context& context, const ast::CreateRelation& syntax, Relation& relation) {
  std::vector<size_t> positions;
  for (const ast::ColumnDefinition& column : syntax.columns) {
    check_constraints_agree(column);
    relation.columns.push_back({.name = column.name.text,
                                .type = column.type ? bind_type(*column.type) : Type(),
                                .nullable = find_constraint(column, NotNull) == nullptr});
    positions.push_back(column.name.position);
  }
  check_column_names(relation.columns, positions);
  relation.visible_columns = static_cast<uint32_t>(positions.size());

  define_keys(context, syntax, relation);
  bind_rules(context, syntax, relation);
  define_checks(context, syntax, relation);
  if (relation.kind == RelationKind::Table && relation.key.empty()) add_row_number(relation);
  if (syntax.watermark) define_watermark(context, *syntax.watermark, relation);
}

std::string late_stream_name(const Catalog& catalog, std::string_view schema_name, const ast::Identifier& stream) {
  std::string name = stream.text + "_late";
  const char* hint = "That name is for the stream's late rows. Choose another, or set late_rows to 'drop' or 'error'.";
  if (name.size() > kMaxNameLength) {
    throw error_at(stream.position, sqlstate::kNameTooLong, "name \"{}\" is too long", name).with_hint(hint);
  }
  if (is_name_taken(catalog, schema_name, name)) {
    throw error_at(stream.position, sqlstate::kDuplicateTable, "relation \"{}\" already exists", name).with_hint(hint);
  }
  return name;
}

}  // namespace freshet::planner
