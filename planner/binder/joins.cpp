#include "planner/binder/joins.h"

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/binder/time_joins.h"
#include "planner/expressions/expression_binder.h"

namespace freshet::planner {
namespace {

using Kind = ast::Join::Kind;

constexpr size_t kMaxJoinedColumns = 8192;

/// A column of USING, as positions in the joined row.
struct SharedColumn {
  ast::Identifier name;
  uint32_t left;
  uint32_t right;
};

std::vector<uint32_t> star_columns(const Scope& scope) { return scope.expand({}, 0); }

uint32_t find_shared(const Scope& scope, const ast::Identifier& name, std::string_view side) {
  std::vector<uint32_t> found = star_columns(scope);
  std::erase_if(found, [&](uint32_t column) { return scope.row[column].name != name.text; });
  if (found.empty()) {
    throw error_at(name.position, sqlstate::kUndefinedColumn,
                   "column \"{}\" specified in USING clause does not exist in {} table", name.text, side);
  }
  if (found.size() > 1) {
    throw error_at(name.position, sqlstate::kAmbiguousColumn,
                   "common column name \"{}\" appears more than once in {} table", name.text, side);
  }
  return found[0];
}

std::vector<SharedColumn> shared_columns(const ast::Join& syntax, const Scope& left, const Scope& right,
                                         size_t position) {
  std::vector<ast::Identifier> names = syntax.using_columns;
  for (const uint32_t column : syntax.natural ? star_columns(left) : std::vector<uint32_t>()) {
    if (right.has_column(left.row[column].name)) names.push_back({left.row[column].name, position});
  }
  std::vector<SharedColumn> shared;
  for (const ast::Identifier& name : names) {
    const uint32_t column = find_shared(left, name, "left");
    if (std::ranges::count(shared, column, &SharedColumn::left) > 0) {
      throw error_at(name.position, sqlstate::kDuplicateColumn,
                     "column name \"{}\" appears more than once in USING clause", name.text);
    }
    shared.push_back({name, column, static_cast<uint32_t>(left.row.size()) + find_shared(right, name, "right")});
  }
  return shared;
}

void check_names_differ(const Scope& left, const Scope& right, size_t position) {
  for (const Range& range : right.ranges) {
    for (const Range& other : left.ranges) {
      if (range.name.empty() || range.name != other.name) continue;
      if (!range.schema.empty() && !other.schema.empty() && range.schema != other.schema) continue;
      throw error_at(position, sqlstate::kDuplicateAlias, "table name \"{}\" specified more than once", range.name);
    }
  }
}

std::vector<Typed> sides_of(const SharedColumn& column, const Schema& row) {
  return {{column_of(row, column.left), column.name.position}, {column_of(row, column.right), column.name.position}};
}

/// Gives the join one column for each shared pair, which comes first in `*` and hides the pair from bare names.
void merge_columns(Context& context, Source& joined, Kind kind, std::span<const SharedColumn> shared) {
  Scope& scope = joined.scope;
  Range merged;
  std::vector<uint32_t> others = star_columns(scope);
  std::vector<Expr> computed;
  for (const SharedColumn& column : shared) {
    std::erase_if(others, [&](uint32_t other) { return other == column.left || other == column.right; });
    Unified both = unify(context, sides_of(column, scope.row), "JOIN/USING");
    Expr value = kind == Kind::Full ? compound(Expr::Kind::Coalesce, both.type, std::move(both.values))
                                    : std::move(both.values[kind == Kind::Right ? 1 : 0]);
    if (value.kind == Expr::Kind::Column) {
      merged.columns.push_back(value.index);
      continue;
    }
    merged.columns.push_back(static_cast<uint32_t>(scope.row.size()));
    scope.row.push_back({column.name.text, value.type, value.nullable});
    computed.push_back(std::move(value));
  }
  joined.rows = append_columns(std::move(joined.rows), std::move(computed));
  merged.columns.insert(merged.columns.end(), others.begin(), others.end());
  for (Range& range : scope.ranges) range.needs_qualifier = true;
  scope.ranges.push_back(std::move(merged));
}

Node right_join(Node left, Node right, Expr condition) {
  std::vector<Expr> exchanged = columns_after(right.schema, left.schema);
  std::ranges::move(columns_of(right.schema), std::back_inserter(exchanged));
  substitute(condition, exchanged);
  const size_t width = right.schema.size();
  return move_to_end(join(plan::Join::Kind::Left, std::move(right), std::move(left), std::move(condition)), 0, width);
}

Node join_rows(Context& context, Kind kind, Node left, Node right, std::vector<Expr> arguments, Expr condition) {
  using enum plan::Join::Kind;
  if (kind == Kind::Right) return right_join(std::move(left), std::move(right), std::move(condition));
  const plan::Join::Kind planned = kind == Kind::Full ? Full : kind == Kind::Left ? Left : Inner;
  if (arguments.empty()) return join(planned, std::move(left), std::move(right), std::move(condition));
  return lateral_join(context, planned, std::move(left), std::move(right), std::move(arguments), std::move(condition));
}

}  // namespace

Source bind_join(Context& context, const ast::Join& syntax, Source left, Source right, std::vector<Expr> arguments,
                 size_t position, const ast::Expr* as_of) {
  check_names_differ(left.scope, right.scope, position);
  if (left.scope.row.size() + right.scope.row.size() > kMaxJoinedColumns) {
    throw error_at(position, sqlstate::kProgramLimitExceeded, "joins can have at most {} columns", kMaxJoinedColumns);
  }
  if (!arguments.empty() && (syntax.kind == Kind::Right || syntax.kind == Kind::Full)) {
    throw error_at(position, sqlstate::kInvalidColumnReference, "invalid reference to the left side of a join")
        .with_detail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.");
  }
  if (as_of != nullptr && (syntax.kind == Kind::Right || syntax.kind == Kind::Full)) {
    throw unsupported("a RIGHT or FULL join FOR SYSTEM_TIME AS OF", "Use an inner or a LEFT join.").at(position);
  }
  const std::vector<SharedColumn> shared = shared_columns(syntax, left.scope, right.scope, position);
  RelationPtr relation = as_of != nullptr ? right.scope.ranges[0].relation : nullptr;
  Source joined{.scope = as_of != nullptr ? left.scope : std::move(left.scope)};
  joined.scope.append(std::move(right.scope));

  ExpressionBinder binder(context, joined.scope, {.name = "JOIN conditions", .lifts_literals = true});
  std::vector<Expr> terms;
  if (syntax.on) terms.push_back(binder.bind_condition(*syntax.on, "JOIN/ON"));
  for (const SharedColumn& column : shared) {
    unify(context, sides_of(column, joined.scope.row), "JOIN/USING");
    terms.push_back(binder.apply_operator("=", sides_of(column, joined.scope.row), column.name.position));
  }
  Expr condition = conjunction(std::move(terms));
  if (as_of != nullptr) {
    AsOfJoin join{syntax.kind == Kind::Left, std::move(left.rows), std::move(right.rows),
                  std::move(relation),       std::move(condition), position};
    joined.rows = bind_as_of_join(context, std::move(join), left.scope, *as_of);
  } else {
    joined.rows = join_rows(context, syntax.kind, std::move(left.rows), std::move(right.rows), std::move(arguments),
                            std::move(condition));
  }
  for (size_t i = 0; i < joined.scope.row.size(); ++i) joined.scope.row[i].nullable = joined.rows.schema[i].nullable;
  if (!shared.empty()) merge_columns(context, joined, syntax.kind, shared);
  return joined;
}

}  // namespace freshet::planner
