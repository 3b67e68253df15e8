#include "planner/optimizer/joins/kinds.h"

#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/optimizer/conditions/outcomes.h"
#include "planner/optimizer/conditions/terms.h"
#include "planner/optimizer/fold.h"

namespace freshet::planner {
namespace {

using plan::Join;

bool drops_padding(const Demand& demand, size_t first, size_t end) {
  return std::ranges::any_of(demand.non_null, [&](uint32_t column) { return column >= first && column < end; }) ||
         std::ranges::any_of(demand.terms, [&](const Expr& term) { return rejects_nulls(term, first, end); });
}

void set_kind(Node& node, Join::Kind kind) {
  as<Join>(node)->kind = kind;
  node.schema = schema_of(node);
}

/// Makes a semi or anti join, with `constants` in the place of the columns that it lacks.
void keep_left_only(Node& node, Join::Kind kind, const std::vector<Expr>& constants) {
  set_kind(node, kind);
  node = append_columns(std::move(node), constants);
}

void make_right_join(Node& node) {
  const size_t total = node.schema.size();
  const size_t right_width = node.inputs[1].schema.size();
  const auto moved = [&](size_t column) { return static_cast<uint32_t>((column + right_width) % total); };
  std::swap(node.inputs[0], node.inputs[1]);
  for_each_input_column(node, [&](uint32_t& column) { column = moved(column); });
  set_kind(node, Join::Kind::Left);
  std::vector<Expr> columns;
  for (size_t i = 0; i < total; ++i) columns.push_back(column_of(node.schema, moved(i)));
  node = project(std::move(node), std::move(columns));
}

/// Whether `term` says that a right column is NULL, which in a row with a match it never is.
bool asks_for_no_match(const Node& node, const Expr& term) {
  if (term.kind != Expr::Kind::IsNull || term.arguments[0].kind != Expr::Kind::Column) return false;
  const size_t column = term.arguments[0].index;
  const size_t width = node.inputs[0].schema.size();
  const std::optional<Expr>& condition = as<Join>(node)->condition;
  return column >= width && (!node.inputs[1].schema[column - width].nullable ||
                             (condition && rejects_nulls(*condition, column, column + 1)));
}

void narrow_left(Node& node, const Demand& demand) {
  if (drops_padding(demand, node.inputs[0].schema.size(), node.schema.size())) return set_kind(node, Join::Kind::Inner);
  if (std::ranges::none_of(demand.terms, [&](const Expr& term) { return asks_for_no_match(node, term); })) return;
  std::vector<Expr> nulls;
  for (const Field& field : node.inputs[1].schema) nulls.push_back(null_of(field.type));
  keep_left_only(node, Join::Kind::Anti, nulls);
}

void narrow_full(Node& node, const Demand& demand) {
  const size_t width = node.inputs[0].schema.size();
  if (drops_padding(demand, 0, width)) {
    set_kind(node, Join::Kind::Left);
    narrow_left(node, demand);
  } else if (drops_padding(demand, width, node.schema.size())) {
    make_right_join(node);
  }
}

/// Where `term` is true for only one value of a flag, says so in a term of its own, which can go its own way down.
void add_with_flags_settled(Expr term, const Schema& schema, std::vector<Expr>& terms) {
  constexpr size_t kMaxFlags = 16;
  std::vector<uint32_t> flags = columns_read(term);
  std::erase_if(flags,
                [&](uint32_t column) { return schema[column].type.id != TypeId::Bool || schema[column].nullable; });
  if (flags.size() > kMaxFlags) flags.clear();
  for (const uint32_t flag : flags) {
    const auto passes = [&](Outcomes value) {
      return may_be_true(term, [&](uint32_t column) { return column == flag ? value : kAnything; });
    };
    const bool value = passes(kTrue);
    if (value == passes(kFalse)) continue;
    terms.push_back(value ? column_of(schema, flag) : negate(column_of(schema, flag)));
    for_each_column(term, [&](Expr& column) {
      if (column.index == flag) column = boolean(value);
    });
  }
  fold_quietly(term);
  add_terms(std::move(term), terms);
}

void narrow_mark(Node& node, Demand& demand) {
  const size_t mark = node.schema.size() - 1;
  for (Expr& term : std::exchange(demand.terms, {})) {
    if (reads_within(term, 0, mark)) {
      demand.terms.push_back(std::move(term));
    } else {
      add_with_flags_settled(std::move(term), node.schema, demand.terms);
    }
  }
  for (const Expr& term : demand.terms) {
    const bool wanted = !is_call(term, "not");
    const Expr& flag = wanted ? term : term.arguments[0];
    if (flag.kind == Expr::Kind::Column && flag.index == mark) {
      return keep_left_only(node, wanted ? Join::Kind::Semi : Join::Kind::Anti, {boolean(wanted)});
    }
  }
}

}  // namespace

void narrow_join(Node& node, Demand& demand) {
  const auto* op = as<Join>(node);
  if (op == nullptr) return;
  if (op->kind == Join::Kind::Full) return narrow_full(node, demand);
  if (op->kind == Join::Kind::Left) return narrow_left(node, demand);
  if (op->kind == Join::Kind::Mark) narrow_mark(node, demand);
}

}  // namespace freshet::planner
