#include "executor/operators/join/side.h"

#include <cstring>
#include <utility>

namespace freshet::join {

using Kind = plan::Join::Kind;

plan::Join join_of(const plan::Node& node) {
  const auto like = [](const auto& op) {
    return plan::Join{.kind = op.outer ? Kind::Left : Kind::Inner, .keys = op.keys, .condition = op.condition};
  };
  if (const auto* lookup = std::get_if<plan::LookupJoin>(&node.op)) return like(*lookup);
  if (const auto* temporal = std::get_if<plan::TemporalJoin>(&node.op)) {
    plan::Join join = like(*temporal);
    join.ranges = {{temporal->left_time, temporal->right_time, /*left_is_less=*/false, /*or_equal=*/true}};
    return join;
  }
  return std::get<plan::Join>(node.op);
}

Side::Side(const plan::Node& node, size_t input)
    : input(input), schema(node.inputs[input].schema), other_schema(node.inputs[opposite(input)].schema) {
  const plan::Join join = join_of(node);
  kind = join.kind;
  const auto own = [&](const auto& pair) { return input == kLeft ? pair.left : pair.right; };
  const auto other = [&](const auto& pair) { return input == kLeft ? pair.right : pair.left; };
  for (const plan::Join::Key& key : join.keys) {
    keys.push_back(own(key));
    if (!key.nulls_equal) required.push_back(own(key));
  }
  for (const plan::Join::Range& range : join.ranges) {
    if (!order) order = own(range);
    required.push_back(own(range));
    if (other(range) != other(join.ranges.front())) continue;
    bounds.push_back({own(range), range.left_is_less == (input == kRight), range.or_equal});
  }
  const auto* temporal = std::get_if<plan::TemporalJoin>(&node.op);
  if (temporal != nullptr && input == kRight) versions = Versions{temporal->right_arrival, temporal->right_ended};
}

bool Side::shows_alone(bool matched) const {
  if (input == kRight) return kind == Kind::Full && !matched;
  if (kind == Kind::Inner || kind == Kind::Mark) return kind == Kind::Mark;
  return matched == (kind == Kind::Semi);
}

Batch Side::alone(const Batch& rows, bool matched, Arena& arena) const {
  Batch result = rows;
  if (kind == Kind::Mark) {
    const Batch marks = Batch::allocate({{.type = TypeId::Bool}}, rows.size, arena);
    std::fill_n(marks.columns[0].as<bool>(), rows.size, matched);
    result.columns.push_back(marks.columns[0]);
  } else if (gives_pairs(kind)) {
    const Batch nulls = null_rows(other_schema, rows.size, arena);
    result.columns.insert(input == kLeft ? result.columns.end() : result.columns.begin(), nulls.columns.begin(),
                          nulls.columns.end());
  }
  return result;
}

Batch side_by_side(Batch left, const Batch& right) {
  left.columns.insert(left.columns.end(), right.columns.begin(), right.columns.end());
  left.weights = nullptr;
  return left;
}

Batch null_rows(const Schema& schema, size_t rows, Arena& arena) {
  Batch batch = Batch::allocate(schema, rows, arena);
  for (const Column& column : batch.columns) std::memset(column.nulls, 1, rows);
  return batch;
}

}  // namespace freshet::join
