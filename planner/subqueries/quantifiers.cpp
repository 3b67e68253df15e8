// ANY is true if its test is true of a row, else NULL if the test is NULL of a row, and else false. Each of these
// questions is a join of its own, a probe, and each probe of an IN has keys.

#include "planner/subqueries/quantifiers.h"

#include <algorithm>

#include "planner/algebra/shapes.h"

namespace freshet::planner {
namespace {

using plan::Join;

/// A row of n nullable columns takes 2^n probes. Further such columns are tested on the rows that these find.
constexpr size_t kMaxKeyedNullableColumns = 3;

/// Finds the rows whose `column` cannot be compared with `operand`: all for a NULL operand, and else those with a NULL.
/// So each row is offered under TRUE, those with a NULL under FALSE too, and `operand IS NULL` is the key.
void match_unknown(Partner& probe, size_t column, const Expr& operand) {
  std::vector<Node> offers;
  if (operand.nullable) offers.push_back(append_columns(probe.rows, {boolean(true)}));
  if (probe.rows.schema[column].nullable) {
    offers.push_back(
        append_columns(filter(probe.rows, is_null(column_of(probe.rows.schema, column))), {boolean(false)}));
  }
  probe.rows = offers.size() == 1 ? std::move(offers[0]) : union_all(std::move(offers));
  probe.conditions.push_back(equal(is_null(operand), column_of(probe.rows.schema, probe.rows.schema.size() - 1)));
}

/// Probes that together find the rows for which the test is NULL, and may find those for which it is true.
std::vector<Partner> unknown_probes(const Partner& partner, const Subquery& subquery, const Use& use) {
  const size_t width = subquery.rows.schema.size();
  const Expr& test = subquery.test;
  const bool is_strict = test.kind == Expr::Kind::Call && test.function->strict && !test.function->returns_null;
  if (width > 1 ? subquery.comparison != "=" : !is_strict) {
    std::vector<Partner> probes = {partner};
    probes[0].conditions.push_back(is_null(test));
    return probes;
  }
  const std::span<const Expr> terms = width > 1 ? std::span(test.arguments) : std::span(&test, 1);
  // One probe for each set of keyed columns that are unknown. That for none adds nothing if all are keyed.
  std::vector<Partner> probes = {partner};
  size_t nullable_columns = 0;
  for (size_t i = 0; i < width; ++i) {
    const size_t argument = use.arguments.size() - width + i;
    Expr operand = outer_value(argument, use.arguments[argument]);
    operand.nullable = use.arguments[argument].nullable;
    const bool is_nullable = operand.nullable || partner.rows.schema[i].nullable;
    const bool is_keyed = !is_nullable || ++nullable_columns <= kMaxKeyedNullableColumns;
    for (size_t p = 0, count = probes.size(); p < count; ++p) {
      if (is_nullable && is_keyed) match_unknown(probes.emplace_back(Partner(probes[p])), i, operand);
      probes[p].conditions.push_back(is_keyed ? terms[i] : coalesce(terms[i], boolean(true)));
    }
  }
  if (nullable_columns <= kMaxKeyedNullableColumns) probes.erase(probes.begin());
  return probes;
}

/// The probe for a row that passes the test. An inequality needs only the extremes, which seldom change.
Partner true_probe(Partner probe, const Subquery& subquery) {
  using enum plan::AggregateCall::Kind;
  const std::string& name = subquery.comparison;
  const bool needs_max = name == "<" || name == "<=" || name == "<>";
  const bool needs_min = name == ">" || name == ">=" || name == "<>";
  if (subquery.rows.schema.size() > 1 || !probe.conditions.empty() || !(needs_min || needs_max)) {
    probe.conditions.push_back(subquery.test);
    return probe;
  }
  const auto key_count = static_cast<uint32_t>(probe.keys.size());
  std::vector<plan::AggregateCall> calls;
  if (needs_min) calls.push_back({.kind = Min, .argument = key_count});
  if (needs_max) calls.push_back({.kind = Max, .argument = key_count});
  probe.rows = aggregate(move_to_end(std::move(probe.rows), 0, 1), key_count, std::move(calls));
  for (Join::Key& key : probe.keys) --key.right;
  std::vector<Expr> tests;
  for (size_t column = key_count; column < probe.rows.schema.size(); ++column) {
    substitute(tests.emplace_back(subquery.test), column_run(probe.rows.schema, column, 1));
  }
  probe.conditions.push_back(tests.size() == 1 ? tests[0] : compound(Expr::Kind::Or, TypeId::Bool, tests));
  return probe;
}

}  // namespace

Expr join_quantifier(OuterRows& outer, Join::Kind kind, const Subquery& subquery, Use use) {
  const auto join_probe = [&](Partner probe) {
    outer.join_with(kind, std::move(probe), use);
    return kind == Join::Kind::Mark ? column_of(outer.schema(), outer.schema().size() - 1) : boolean(true);
  };
  if (subquery.kind == Subquery::Kind::Exists) {
    use.rows = first_columns(std::move(use.rows), 0);
    return join_probe(outer.partner_of(use, Duplicates::Ignored));
  }
  Partner partner = outer.partner_of(use, Duplicates::Ignored);
  partner.rows = outer.share(std::move(partner.rows));
  Expr is_true = join_probe(true_probe(partner, subquery));
  if (kind == Join::Kind::Semi) return is_true;

  std::vector<Expr> unknowns;
  for (Partner& probe : unknown_probes(partner, subquery, use)) unknowns.push_back(join_probe(std::move(probe)));
  if (kind == Join::Kind::Anti || unknowns.empty()) return is_true;
  Expr is_unknown = unknowns.size() == 1 ? unknowns[0] : compound(Expr::Kind::Or, TypeId::Bool, unknowns);
  return compound(Expr::Kind::Case, TypeId::Bool,
                  {std::move(is_true), boolean(true), std::move(is_unknown), null_of(TypeId::Bool), boolean(false)});
}

}  // namespace freshet::planner
