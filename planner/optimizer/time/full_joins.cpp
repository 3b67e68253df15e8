#include <algorithm>

#include "planner/optimizer/time/rewrites.h"

namespace freshet::planner {
namespace {

/// A column that is NULL only where one side of a full join is missing.
struct Witness {
  const Node* join;
  size_t side;
};

std::optional<Witness> witness_of(const Node& node, const Expr& value) {
  if (value.kind != Expr::Kind::Column) return std::nullopt;
  if (as<plan::Filter>(node) != nullptr) return witness_of(node.inputs[0], value);
  if (const auto* op = as<plan::Project>(node)) return witness_of(node.inputs[0], op->columns[value.index]);
  const auto* op = as<plan::Join>(node);
  if (op == nullptr || op->kind != plan::Join::Kind::Full) return std::nullopt;
  const size_t width = node.inputs[0].schema.size();
  const size_t side = value.index < width ? 0 : 1;
  if (node.inputs[side].schema[value.index - side * width].nullable) return std::nullopt;
  return Witness{&node, side};
}

void complete(Expr& expr, const Node& input) {
  if (expr.kind != Expr::Kind::Coalesce || expr.arguments.size() != 2 || !is_timestamp(expr.type.id)) return;
  const std::optional<Witness> one = witness_of(input, expr.arguments[0]);
  const std::optional<Witness> other = witness_of(input, expr.arguments[1]);
  if (!one || !other || one->join != other->join || one->side == other->side) return;
  expr = either_time(std::move(expr.arguments[0]), std::move(expr.arguments[1]));
}

}  // namespace

Expr either_time(Expr left, Expr right) {
  const Type type = left.type.id;
  return compound(Expr::Kind::Coalesce, type, list_of(std::move(left), std::move(right), extreme_of(type.id, true)));
}

void complete_full_join_times(Node& root) {
  bottom_up(root, [](Node& node) {
    auto* op = as<plan::Project>(node);
    if (op == nullptr) return;
    for (Expr& column : op->columns) plan::walk(column, [&](Expr& part) { complete(part, node.inputs[0]); });
  });
}

}  // namespace freshet::planner
