// UPDATE, DELETE and TRUNCATE.

#include <algorithm>

#include "planner/binder/common_tables.h"
#include "planner/binder/from.h"
#include "planner/expressions/expression_binder.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"
#include "planner/statements/writes/writes.h"

namespace freshet::planner {
namespace {

/// One for each of the assignment's columns; none for DEFAULT.
std::vector<std::optional<Typed>> bind_values(ExpressionBinder& binder, const ast::Assignment& assignment) {
  const ast::Expr& source = assignment.value;
  std::vector<std::optional<Typed>> values;
  if (!assignment.bracketed || source.as<ast::Row>() != nullptr) {
    for (const ast::Expr& item : assignment.bracketed ? std::span(source.operands) : std::span(&source, 1)) {
      values.push_back(item.as<ast::Default>() != nullptr ? std::nullopt : std::optional(binder.bind(item)));
    }
  } else if (const auto* query = source.as<ast::Subquery>(); query && query->kind == ast::Subquery::Kind::Scalar) {
    for (Typed& value : binder.bind_row(source)) values.emplace_back(std::move(value));
  } else {
    throw unsupported("this source for several columns", "Write SET (a, b) = ROW(x, y), or SET (a, b) = (SELECT ...).")
        .at(start_of(source));
  }
  if (values.size() != assignment.columns.size()) {
    throw error_at(start_of(source), sqlstate::kSyntaxError, "number of columns does not match number of values");
  }
  return values;
}

/// Whether the column is in the key, or a generated column of the key reads it.
bool feeds_key(const Relation& table, uint32_t column) {
  return std::ranges::any_of(table.key, [&](uint32_t part) {
    bool reads = part == column;
    if (const std::optional<Expr>& generated = table.rules[part].generated) {
      plan::walk(*generated, [&](const Expr& e) { reads |= e.kind == Expr::Kind::Column && e.index == column; });
    }
    return reads;
  });
}

std::vector<Expr> bind_new_row(Context& context, const Relation& target, const Scope& scope,
                               std::span<const ast::Assignment> assignments) {
  ExpressionBinder binder(context, scope, {.name = "UPDATE", .lifts_literals = true});
  std::vector<Expr> row = columns_of(target.columns);
  std::vector<bool> assigned(row.size());
  for (const ast::Assignment& assignment : assignments) {
    std::vector<std::optional<Typed>> values = bind_values(binder, assignment);
    for (size_t i = 0; i < values.size(); ++i) {
      const ast::Identifier& name = assignment.columns[i];
      const uint32_t column = find_column(target, name);
      if (assigned[column]) {
        throw error_at(name.position, sqlstate::kSyntaxError, "multiple assignments to same column \"{}\"", name.text);
      }
      assigned[column] = true;
      if (target.versions && feeds_key(target, column)) {
        throw unsupported("changing the key of a versioned table", "DELETE the old key and INSERT the new one.")
            .at(name.position);
      }
      if (target.rules[column].generated && values[i]) {
        throw error_at(name.position, sqlstate::kGeneratedAlways, "column \"{}\" can only be updated to DEFAULT",
                       name.text)
            .with_detail(fmt::format("Column \"{}\" is a generated column.", name.text));
      }
      row[column] = values[i] ? assign(context, std::move(*values[i]), target.columns[column])
                              : default_of(context, target, column);
    }
  }
  return row;
}

/// For an UPDATE or a DELETE. `make_rows` is given the rows that it applies to, and how many of their columns to keep.
template <class Planned>
Planned plan_change(Context& context, const auto& syntax, Write write, const auto& make_rows) {
  Planned change{.target = write_target(context, syntax.target, write)};
  const Relation& target = *change.target;
  Scope scope;
  {
    const CommonTables tables(context, syntax.with);
    Source source = relation_source(change.target, syntax.alias ? syntax.alias->text : target.name);
    source.scope.target = change.target;
    source = bind_from(context, std::move(source), syntax.from);
    bind_where(context, source, syntax.where);
    scope = source.scope;
    const size_t kept = syntax.returning.empty() ? target.columns.size() : scope.row.size();
    change.rows = plan_once(context, make_rows(target, std::move(source), kept));
  }
  change.returning = plan_returning(context, syntax.with, scope, syntax.returning);
  return change;
}

}  // namespace

Node bind_assignments(Context& context, const Relation& target, Source source,
                      std::span<const ast::Assignment> assignments, size_t kept_until) {
  std::vector<Expr> columns = columns_of(target.columns);
  std::ranges::move(bind_new_row(context, target, source.scope, assignments), std::back_inserter(columns));
  for (size_t i = target.columns.size(); i < kept_until; ++i) columns.push_back(column_of(source.scope.row, i));
  return with_generated(target, project(std::move(source.rows), std::move(columns)), target.columns.size());
}

planned::Update plan_action(Context& context, const ast::Update& syntax) {
  return plan_change<planned::Update>(
      context, syntax, Write::Update, [&](const Relation& target, Source source, size_t kept) {
        return bind_assignments(context, target, std::move(source), syntax.assignments, kept);
      });
}

planned::Delete plan_action(Context& context, const ast::Delete& syntax) {
  return plan_change<planned::Delete>(context, syntax, Write::Delete, [](const Relation&, Source source, size_t kept) {
    std::vector<Expr> columns = columns_of(source.scope.row);
    columns.resize(kept);
    return project(std::move(source.rows), std::move(columns));
  });
}

planned::Truncate plan_action(Context& context, const ast::Truncate& syntax) {
  planned::Truncate truncate;
  for (const ast::QualifiedName& name : syntax.names) {
    const RelationPtr target = write_target(context, name, Write::Truncate);
    truncate.tables.push_back({target, plan_once(context, scan(*target))});
  }
  return truncate;
}

}  // namespace freshet::planner
