#include "plan/reach.h"

#include <algorithm>
#include <cstdlib>

namespace freshet::plan {
namespace {

using Kind = WindowCall::Kind;
using Edge = Frame::Edge;

/// The expression that gives a column its values, if there is one.
const Expr* source_of(const Node& node, uint32_t column) {
  if (const auto* projection = std::get_if<Project>(&node.op)) {
    const Expr& value = projection->columns[column];
    return value.kind == Expr::Kind::Column ? source_of(node.inputs[0], value.index) : &value;
  }
  const bool extends = std::holds_alternative<Filter>(node.op) || std::holds_alternative<Window>(node.op) ||
                       std::holds_alternative<TopN>(node.op);
  return extends && column < node.inputs[0].schema.size() ? source_of(node.inputs[0], column) : nullptr;
}

bool is_constant(const Expr* value) {
  return value != nullptr && value->kind == Expr::Kind::Constant && !value->value.is_null();
}

void widen(std::optional<int64_t>& extent, int64_t least) { extent = std::max(extent.value_or(0), least); }

/// Each of these widens `reach`, or returns false if it cannot tell how far.
bool add_time(Reach& reach, Extent& side, const Expr* limit) {
  if (limit != nullptr && limit->kind == Expr::Kind::Try) limit = limit->arguments.data();
  if (limit == nullptr || limit->kind != Expr::Kind::Call || limit->arguments.size() < 2) return false;
  const Expr& offset = limit->arguments[1];
  if (!is_constant(&offset)) return false;
  if (offset.type.id == TypeId::Int64) {
    widen(side.time, offset.value.as<int64_t>());
    return true;
  }
  if (offset.type.id != TypeId::Interval) return false;
  const auto interval = offset.value.as<Interval>();
  Int128 days = std::abs(int64_t{interval.months}) * 31 + std::abs(int64_t{interval.days});
  if (days > 0 && limit->type.id != TypeId::Timestamp) ++days;  // A time zone can repeat as much as a day.
  const Int128 micros = days * kMicrosPerDay + std::max<Int128>(interval.micros, -Int128{interval.micros});
  const auto longest = static_cast<int64_t>(std::min<Int128>(micros, kTimeInfinity));
  widen(side.time, longest);
  if (interval.months < 0 || interval.days < 0 || interval.micros < 0) {
    widen(reach.back.time, longest);
    widen(reach.ahead.time, longest);
  }
  return true;
}

bool add_edge(Reach& reach, const Frame& frame, const Edge& edge, const Node& input) {
  if (edge.kind == Edge::Kind::UnboundedFollowing) return false;
  if (edge.kind != Edge::Kind::Preceding && edge.kind != Edge::Kind::Following) return true;
  Extent& side = edge.kind == Edge::Kind::Preceding ? reach.back : reach.ahead;
  if (edge.limit) return add_time(reach, side, source_of(input, *edge.limit));
  if (frame.unit == Frame::Unit::Rows) {
    side.rows = std::max(side.rows, edge.offset);
  } else {
    widen(side.groups, edge.offset);
  }
  return true;
}

bool add_frame(Reach& reach, const WindowCall& call, const Node& input) {
  const Frame& frame = call.frame;
  if (is_running(call)) {
    if (call.kind == Kind::NthValue) return false;
    if (call.kind == Kind::Aggregate && call.aggregate.kind == AggregateCall::Kind::Collect) return false;
    reach.carries = true;
  }
  if (frame.unit != Frame::Unit::Rows || frame.exclusion > Frame::Exclusion::CurrentRow) {
    widen(reach.back.groups, 0);
    widen(reach.ahead.groups, 0);
  }
  return add_edge(reach, frame, frame.start, input) && add_edge(reach, frame, frame.end, input);
}

bool add_neighbour(Reach& reach, const WindowCall& call, const Node& input) {
  int64_t offset = 1;
  if (call.arguments.size() > 1) {
    const Expr* value = source_of(input, call.arguments[1]);
    if (!is_constant(value)) return false;
    offset = value->value.as<int32_t>();
  }
  Extent& side = (call.kind == Kind::Lag) == (offset >= 0) ? reach.back : reach.ahead;
  side.rows = std::max(side.rows, std::abs(offset));
  return true;
}

bool add_call(Reach& reach, const WindowCall& call, const Node& input) {
  switch (call.kind) {
    case Kind::RowNumber:
    case Kind::Rank:
    case Kind::DenseRank:
      reach.carries = true;
      return true;
    case Kind::PercentRank:
    case Kind::CumeDist:
    case Kind::Ntile:
      return false;
    case Kind::Lag:
    case Kind::Lead:
      return add_neighbour(reach, call, input);
    case Kind::Aggregate:
    case Kind::FirstValue:
    case Kind::LastValue:
    case Kind::NthValue:
      break;
  }
  return add_frame(reach, call, input);
}

}  // namespace

std::optional<Reach> reach_of(const Node& node) {
  Reach reach;
  Reach near;
  for (WindowCall call : std::get<Window>(node.op).calls) {
    if (!add_call(reach, call, node.inputs[0])) return std::nullopt;
    if (slides(call)) call.frame.start = {};
    add_call(near, call, node.inputs[0]);
  }
  reach.near = near.back;
  return reach;
}

bool is_running(const WindowCall& call) {
  const bool has_frame = call.kind == Kind::Aggregate || call.kind >= Kind::FirstValue;
  return has_frame && call.frame.start.kind == Edge::Kind::UnboundedPreceding;
}

bool slides(const WindowCall& call) {
  const bool folds = call.kind == Kind::Aggregate && call.aggregate.kind != AggregateCall::Kind::Collect;
  return (folds || call.kind == Kind::FirstValue || call.kind == Kind::LastValue) &&
         call.frame.unit != Frame::Unit::Groups && call.frame.start.kind == Edge::Kind::Preceding;
}

}  // namespace freshet::plan
