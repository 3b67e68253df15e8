#include "planner/subqueries/outer_rows.h"

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/subqueries/decorrelate.h"
#include "planner/subqueries/unnest.h"

namespace freshet::planner {
namespace {

using plan::Join;

bool reads_outer(const Expr& expr) { return has_kind(expr, Expr::Kind::Outer); }

/// Makes the core a total that counts its rows, so that several are an error only where the value is used.
void insist_on_one_row(Peeled& peeled) {
  peeled.put_back_conditions();
  std::vector<plan::AggregateCall> calls = {count_call()};
  for (Expr& column : peeled.columns) {
    plan::walk(column, [&](Expr& part) {
      if (part.kind != Expr::Kind::Column) return;
      const plan::AggregateCall only{.kind = plan::AggregateCall::Kind::Min, .argument = part.index};
      part.index = static_cast<uint32_t>(std::ranges::find(calls, only) - calls.begin());
      if (part.index == calls.size()) calls.push_back(only);
    });
  }
  peeled.core = aggregate(std::move(peeled.core), 0, std::move(calls));
  peeled.conditions = {call("$one_row", {column_of(peeled.core.schema, 0)})};
}

/// Whether the rows for one outer row can be computed with no regard to equal outer rows.
bool works_row_by_row(Node& node) {
  const bool is_linear = as<plan::Filter>(node) != nullptr || as<plan::Project>(node) != nullptr ||
                         as<plan::Expand>(node) != nullptr || as<plan::Union>(node) != nullptr;
  return is_linear ? std::ranges::all_of(node.inputs, works_row_by_row) : !is_correlated(node);
}

}  // namespace

Node OuterRows::share(Node rows) {
  const uint32_t id = context_.next_plan_id++;
  Node use = reference(id, rows.schema);
  shared_.emplace_back(id, std::move(rows));
  return use;
}

uint32_t OuterRows::column_for(Expr value) {
  if (value.kind == Expr::Kind::Column) return value.index;
  rows_ = append_columns(std::move(rows_), list_of(std::move(value)));
  return static_cast<uint32_t>(schema().size() - 1);
}

Partner OuterRows::decorrelated(Node rows, const Use& use, const auto& by) {
  const bool is_risky = plan_fails_readily(context_, rows);
  const size_t width = rows.schema.size();
  Partner partner;
  for (Expr& value : domain_values(context_, rows, use.arguments)) {
    partner.keys.push_back({column_for(std::move(value)), static_cast<uint32_t>(width + partner.keys.size()), true});
  }
  std::optional<Node> domain;
  const auto domain_rows = [&] {
    if (!domain) {
      rows_ = share(std::move(rows_));
      std::vector<Expr> values;
      for (const Join::Key& key : partner.keys) values.push_back(column_of(schema(), key.left));
      domain = share(distinct(project(filter(rows_, use.guard), std::move(values))));
    }
    return *domain;
  };
  if (!partner.keys.empty()) rows = by(context_, std::move(rows), {partner.keys.size(), domain_rows, !is_risky});
  partner.rows = join_subqueries(context_, std::move(rows));
  return partner;
}

Partner OuterRows::partner_of(Use& use, Duplicates duplicates) {
  Peeled peeled = peel(std::move(use.rows), duplicates);
  const auto can_lift = [](const Expr& term) { return !reads_outer(term) || !has_kind(term, Expr::Kind::Subquery); };
  const auto can_precede = [&](const Expr& column) { return !reads_outer(column) && !fails_readily(context_, column); };
  if (std::ranges::none_of(peeled.conditions, reads_outer) || !std::ranges::all_of(peeled.conditions, can_lift) ||
      !std::ranges::all_of(peeled.columns, can_precede) || is_correlated(peeled.core)) {
    return decorrelated(std::move(peeled).put_back(), use, decorrelate);
  }
  // Only conditions at the top read outer values, and they can be those of the join.
  Partner partner;
  for (Expr& term : std::exchange(peeled.conditions, {})) {
    if (!reads_outer(term)) {
      peeled.conditions.push_back(std::move(term));
      continue;
    }
    plan::walk(term, [&](Expr& part) {
      if (part.kind == Expr::Kind::Column) part.index = capture(peeled.columns, part).index;
    });
    partner.conditions.push_back(std::move(term));
  }
  partner.rows = join_subqueries(context_, std::move(peeled).put_back());
  return partner;
}

void OuterRows::join_with(Join::Kind kind, Partner partner, const Use& use) {
  const std::vector<Expr> columns = columns_after(schema(), partner.rows.schema);
  for (Expr& term : partner.conditions) {
    const bool is_risky = fails_readily(context_, term);
    term = instantiate(std::move(term), columns, use.arguments);
    if (is_risky) term = only_if(use.guard, std::move(term));
  }
  rows_ = join(kind, std::move(rows_), std::move(partner.rows), conjunction(std::move(partner.conditions)));
  as<Join>(rows_)->keys = std::move(partner.keys);
}

std::vector<Expr> OuterRows::join_total(Node total, const Use& use) {
  const std::vector<plan::AggregateCall> calls = as<plan::Aggregate>(total)->calls;
  Partner partner = decorrelated(std::move(total), use, decorrelate_nonempty);
  const bool may_lack_a_row = !partner.keys.empty();
  const size_t first = schema().size();
  join_with(may_lack_a_row ? Join::Kind::Left : Join::Kind::Inner, std::move(partner), use);
  std::vector<Expr> columns = column_run(schema(), first, calls.size());
  for (size_t i = 0; may_lack_a_row && i < calls.size(); ++i) {
    columns[i] = or_result_of_no_rows(std::move(columns[i]), calls[i]);
  }
  return columns;
}

std::vector<Expr> OuterRows::join_scalar(Use use) {
  Peeled peeled = peel(std::move(use.rows), Duplicates::Count);
  if (!has_at_most_one_row(peeled.core)) insist_on_one_row(peeled);
  std::vector<Expr> fields;
  if (is_total(peeled.core)) {
    fields = join_total(std::move(peeled.core), use);
  } else if (!is_unit_row(peeled.core)) {
    const size_t width = peeled.core.schema.size();
    Partner partner = decorrelated(append_columns(std::move(peeled.core), {boolean(true)}), use, decorrelate);
    const size_t first = schema().size();
    join_with(Join::Kind::Left, std::move(partner), use);
    fields = column_run(schema(), first, width + 1);
    const bool needs_row =
        std::ranges::any_of(peeled.columns, [](const Expr& e) { return e.kind != Expr::Kind::Column; });
    if (needs_row || !peeled.conditions.empty()) {
      peeled.conditions.insert(peeled.conditions.begin(), negate(is_null(Expr::column(width, {.type = TypeId::Bool}))));
    }
  }
  const Expr has_row = conjunction(std::move(peeled.conditions));
  for (Expr& column : peeled.columns) {
    column = instantiate(only_if(has_row, std::move(column)), fields, use.arguments);
    check_complexity(column);
    derive_nullability(column, schema());
  }
  return std::move(peeled.columns);
}

/// The outer rows themselves serve as the domain, so there is no joining back.
std::vector<Expr> OuterRows::join_row_by_row(Use use) {
  std::vector<uint32_t> positions;
  for (const Expr& argument : use.arguments) positions.push_back(column_for(argument));
  replace_outer_values(use.rows, [&](const Expr& value) { return outer_value(positions[value.index], value); });
  const size_t width = use.rows.schema.size();
  const Node outer = share(std::move(rows_));
  Node rows = decorrelate(context_, std::move(use.rows), {outer.schema.size(), [&] { return outer; }});
  rows_ = move_to_end(join_subqueries(context_, std::move(rows)), 0, width);
  return column_run(schema(), outer.schema.size(), width);
}

std::vector<Expr> OuterRows::join_lateral(Join::Kind kind, Use use) {
  if (kind == Join::Kind::Left ? has_at_most_one_row(use.rows) : has_one_row(use.rows)) {
    return join_scalar(std::move(use));
  }
  if (kind == Join::Kind::Inner && works_row_by_row(use.rows)) return join_row_by_row(std::move(use));
  const size_t width = use.rows.schema.size();
  Partner partner = partner_of(use, Duplicates::Count);
  const size_t first = schema().size();
  join_with(kind, std::move(partner), use);
  return column_run(schema(), first, width);
}

Node OuterRows::finish(std::vector<Expr> columns) && {
  for (; !shared_.empty(); shared_.pop_back()) {
    rows_ = with(shared_.back().first, std::move(shared_.back().second), std::move(rows_));
  }
  return project(std::move(rows_), std::move(columns));
}

}  // namespace freshet::planner
