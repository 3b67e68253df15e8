#include "planner/patterns/match_recognize.h"

#include <algorithm>

#include "planner/binder/grouping_sets.h"
#include "planner/patterns/match_reader.h"
#include "planner/patterns/variables.h"

namespace freshet::planner {
namespace {

using plan::Match;
using Syntax = ast::MatchRecognize;

/// Far inside the range of timestamps, so that a deadline cannot overflow.
constexpr int64_t kMaxWithinDays = 365'000;

void add_once(std::vector<uint32_t>& columns, uint32_t column) {
  if (std::ranges::count(columns, column) == 0) columns.push_back(column);
}

uint32_t key_column(const Scope& input, const ast::Expr& syntax, std::string_view clause) {
  if (const auto* column = syntax.as<ast::ColumnRef>()) return input.resolve(column->names, syntax.position);
  throw unsupported(fmt::format("an expression in the {} of MATCH_RECOGNIZE", clause),
                    "Compute it as a column of the input.")
      .at(start_of(syntax));
}

void bind_keys(const Scope& input, const Syntax& syntax, Match& match) {
  for (const ast::Expr& key : syntax.partition_by) add_once(match.partition, key_column(input, key, "PARTITION BY"));
  for (const ast::SortKey& key : syntax.order_by) {
    const uint32_t column = key_column(input, key.expr, "ORDER BY");
    if (std::ranges::count(match.order, column, &plan::SortKey::column) > 0) continue;
    match.order.push_back({column, key.descending, key.nulls_first.value_or(key.descending)});
  }
  if (match.order.empty() || match.order[0].descending) return;
  if (is_timestamp(input.row[match.order[0].column].type.id)) match.time = match.order[0].column;
}

int64_t bind_within(Context& context, const ast::Expr& syntax, const Match& match) {
  const size_t position = start_of(syntax);
  if (!match.time) {
    throw error_at(position, sqlstate::kWindowingError,
                   "WITHIN needs an ORDER BY that starts with an ascending timestamp");
  }
  const Interval value = bind_constant(context, syntax, TypeId::Interval, "WITHIN").as<Interval>();
  if (value.months != 0) throw unsupported("WITHIN months or years", "Give the interval in days.").at(position);
  if (value.span() <= 0 || value.span() > kMaxWithinDays * kMicrosPerDay) {
    throw error_at(position, sqlstate::kInvalidParameterValue,
                   "the interval of WITHIN must be positive and at most {} days", kMaxWithinDays);
  }
  return static_cast<int64_t>(value.span());
}

Match::Rows rows_of(Syntax::Rows rows) {
  if (rows == Syntax::Rows::One) return Match::Rows::One;
  if (rows == Syntax::Rows::AllShowEmpty) return Match::Rows::AllShowEmpty;
  return rows == Syntax::Rows::AllOmitEmpty ? Match::Rows::AllOmitEmpty : Match::Rows::AllWithUnmatched;
}

void bind_skip(const Syntax& syntax, const PatternVariables& variables, Match& match) {
  if (syntax.skip == Syntax::Skip::ToNextRow) match.skip = Match::Skip::ToNextRow;
  if (!syntax.skip_target) return;
  match.skip = syntax.skip == Syntax::Skip::ToFirst ? Match::Skip::ToFirst : Match::Skip::ToLast;
  match.skip_variables = variables.members(*syntax.skip_target);
  match.skip_name = syntax.skip_target->text;
}

void bind_expressions(MatchReader reader, const Syntax& syntax, const PatternVariables& variables, Match& match) {
  for (const auto& [name, expr] : syntax.definitions) {
    std::optional<Expr>& condition = match.variables[variables.variable(name, "DEFINE")].condition;
    if (condition) {
      throw error_at(name.position, sqlstate::kDuplicateObject, "pattern variable \"{}\" is defined more than once",
                     name.text);
    }
    condition = reader.bind_condition(expr);
  }
  for (const Syntax::Named& measure : syntax.measures) match.measures.push_back(reader.bind_measure(measure.expr));
}

/// Chooses the input columns of the result. Returns how many of them stand before the measures.
size_t choose_passed(const Scope& input, size_t position, Match& match) {
  match.passed = match.partition;
  if (match.rows == Match::Rows::One) return match.passed.size();
  for (const plan::SortKey& key : match.order) add_once(match.passed, key.column);
  const size_t leading = match.passed.size();
  for (const uint32_t column : input.expand({}, position)) add_once(match.passed, column);
  return leading;
}

Schema result_schema(const Scope& input, const Syntax& syntax, const Match& match) {
  Schema schema;
  for (const uint32_t column : match.passed) schema.push_back(input.row[column]);
  for (size_t i = 0; i < match.measures.size(); ++i) {
    schema.push_back({.name = syntax.measures[i].name.text, .type = match.measures[i].type, .nullable = true});
  }
  return schema;
}

void check_width(size_t width, size_t position) {
  if (width == 0) {
    throw error_at(position, sqlstate::kSyntaxError, "the result of MATCH_RECOGNIZE has no columns")
        .with_hint("Add MEASURES, PARTITION BY or ALL ROWS PER MATCH.");
  }
  if (width > kMaxResultColumns) {
    throw error_at(position, sqlstate::kTooManyColumns, "the result of MATCH_RECOGNIZE can have at most {} columns",
                   kMaxResultColumns);
  }
}

}  // namespace

Node bind_match_recognize(Context& context, Source input, const Syntax& syntax, size_t position) {
  const Scope& scope = input.scope;
  Match match{.rows = rows_of(syntax.rows)};
  bind_keys(scope, syntax, match);
  const auto leading = static_cast<ptrdiff_t>(choose_passed(scope, position, match));
  check_width(match.passed.size() + syntax.measures.size(), position);
  if (syntax.within) match.within = bind_within(context, *syntax.within, match);
  const PatternVariables variables(syntax, match);
  bind_skip(syntax, variables, match);
  bind_expressions({context, scope, variables, match}, syntax, variables, match);
  with_position(syntax.pattern.position, [&] { plan::compile_pattern(match); });  // Checks the limits.

  Schema schema = result_schema(scope, syntax, match);
  std::vector<Expr> columns = columns_of(schema);
  std::rotate(columns.begin() + leading, columns.begin() + std::ssize(match.passed), columns.end());
  std::vector<std::string> names;
  for (const Expr& column : columns) names.push_back(schema[column.index].name);
  Node rows{.op = std::move(match), .inputs = list_of(std::move(input.rows)), .schema = std::move(schema)};
  return project(std::move(rows), std::move(columns), names);
}

}  // namespace freshet::planner
