#include "planner/binder/window_definition.h"

#include <cmath>

#include "common/ordering.h"
#include "plan/evaluate.h"
#include "planner/binder/grouping_sets.h"
#include "planner/expressions/overloads.h"

namespace freshet::planner {
namespace {

using Edge = plan::Frame::Edge;
using Unit = plan::Frame::Unit;

/// The type of a RANGE's offset, and the one in which it is added to an order key.
struct RangeTypes {
  TypeId offset;
  TypeId key;
};

RangeTypes range_types(TypeId key, const Typed& offset) {
  using enum TypeId;
  if (is_integer(key)) return key == offset.type() ? RangeTypes{key, key} : RangeTypes{Int64, Int64};
  if (is_float(key)) return {Float64, Float64};
  if (key == Numeric || key == Interval) return {key, key};
  if (key == Date) return {Interval, Timestamp};
  if (key == Time) return {Interval, Interval};  // A time itself would wrap at midnight.
  if (is_timestamp(key)) return {Interval, key};
  throw unsupported("RANGE with offset PRECEDING/FOLLOWING for column type " + Type(key).name(), "Use ROWS or GROUPS.")
      .at(offset.position);
}

bool is_negative_or_nan(const Value& value) {
  return with_layout(value.type().layout(), [&]<class T>() {
    if constexpr (std::is_floating_point_v<T>) return !(value.as<T>() >= 0);
    return compare(value.as<T>(), T{}) < 0;
  });
}

class FrameBinder {
 public:
  FrameBinder(ExpressionBinder& binder, const ast::Frame& syntax, WindowDefinition& window)
      : context_(binder.context()),
        syntax_(syntax),
        window_(window),
        unit_(static_cast<Unit>(syntax.unit)),
        name_(unit_ == Unit::Rows    ? "ROWS"
              : unit_ == Unit::Range ? "RANGE"
                                     : "GROUPS"),
        binder_(context_, binder.scope(),
                {.name = unit_ == Unit::Rows    ? "window ROWS"
                         : unit_ == Unit::Range ? "window RANGE"
                                                : "window GROUPS"}) {}

  plan::Frame bind(size_t position) {
    if (unit_ == Unit::Groups && window_.order.empty()) {
      throw error_at(position, sqlstate::kWindowingError, "GROUPS mode requires an ORDER BY clause");
    }
    const bool by_value = unit_ == Unit::Range && (syntax_.start.offset || syntax_.end.offset);
    if (by_value && window_.order.size() != 1) {
      throw error_at(position, sqlstate::kWindowingError,
                     "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column");
    }
    // Both limits must be of the key's type, so the key is converted first.
    for (const ast::ExprPtr& offset : {syntax_.start.offset, syntax_.end.offset}) {
      if (by_value && offset) convert_key(binder_.bind(*offset));
    }
    return {unit_, edge(syntax_.start, "starting"), edge(syntax_.end, "ending"),
            static_cast<plan::Frame::Exclusion>(syntax_.exclude)};
  }

 private:
  void convert_key(const Typed& offset) {
    Expr& key = window_.order[0].value;
    const RangeTypes types = range_types(key.type.id, offset);
    if (!converts_implicitly(offset.type(), types.offset)) {
      throw unsupported(fmt::format("RANGE with offset PRECEDING/FOLLOWING for column type {} and offset type {}",
                                    Type(key.type.id).name(), offset.type_name()),
                        "Cast the offset to " + Type(types.offset).name() + ".")
          .at(offset.position);
    }
    if (key.type.id != types.key) key = convert(std::move(key), types.key);
  }

  Value constant(Typed offset, TypeId type, std::string_view which) const {
    const size_t position = offset.position;
    const Expr expr = coerce_argument(context_, std::move(offset), type, name_);
    if (reads_columns(expr)) {
      throw error_at(position, sqlstate::kInvalidColumnReference, "argument of {} must not contain variables", name_);
    }
    plan::walk(expr, [&](const Expr& part) {
      if (part.kind != Expr::Kind::Outer && part.kind != Expr::Kind::Subquery && part.kind != Expr::Kind::Parameter &&
          (part.kind != Expr::Kind::Call || part.function->immutable)) {
        return;
      }
      throw unsupported("a frame offset that is not constant", "Write a constant.").at(position);
    });
    check_complexity(expr);
    Value value = with_position(position, [&] { return plan::evaluate(expr); });
    if (value.is_null())
      throw error_at(position, sqlstate::kNullValueNotAllowed, "frame {} offset must not be null", which);
    if (!is_negative_or_nan(value)) return value;
    throw Error(sqlstate::kInvalidPrecedingOrFollowingSize,
                unit_ == Unit::Range ? "invalid preceding or following size in window function"
                                     : fmt::format("frame {} offset must not be negative", which))
        .at(position);
  }

  Edge edge(const ast::FrameBound& bound, std::string_view which) {
    Edge edge{static_cast<Edge::Kind>(bound.kind)};
    if (!bound.offset) return edge;
    Typed offset = binder_.bind(*bound.offset);
    if (unit_ != Unit::Range) {
      edge.offset = constant(std::move(offset), TypeId::Int64, which).as<int64_t>();
      return edge;
    }
    const WindowDefinition::OrderKey& key = window_.order[0];
    const TypeId type = range_types(key.value.type.id, offset).offset;
    edge.limit = static_cast<uint32_t>(window_.limits.size());
    window_.limits.push_back(moved(key.value, constant(std::move(offset), type, which),
                                   (edge.kind == Edge::Kind::Following) != key.descending));
    return edge;
  }

  /// NULL if it overflows.
  Expr moved(const Expr& key, const Value& offset, bool up) {
    const Type type = key.type.id;
    if (type.id == TypeId::Float64 && std::isinf(offset.as<double>())) {
      // An infinite offset reaches every number even from an infinity, but leads away from no NaN.
      const auto number = [&](double value) { return Expr::constant(Value::of(type, value)); };
      return compound(Expr::Kind::Case, type,
                      list_of(call("=", list_of(key, number(std::nan("")))), key, number(up ? HUGE_VAL : -HUGE_VAL)));
    }
    return compound(Expr::Kind::Try, type,
                    list_of(binder_.apply_operator(up ? "+" : "-", {key}, {Expr::constant(offset)}, syntax_.position)));
  }

  Context& context_;
  const ast::Frame& syntax_;
  WindowDefinition& window_;
  Unit unit_;
  std::string_view name_;
  ExpressionBinder binder_;
};

void check_override(const ast::Window& syntax, const WindowDefinition& base) {
  const auto refuse = [&](std::string_view clause) {
    throw error_at(syntax.position, sqlstate::kWindowingError, "cannot override {} clause of window \"{}\"", clause,
                   syntax.base->text);
  };
  if (!syntax.partition_by.empty()) refuse("PARTITION BY");
  if (!syntax.order_by.empty() && !base.order.empty()) refuse("ORDER BY");
  if (base.frame && syntax.bracketed) {
    throw error_at(syntax.position, sqlstate::kWindowingError,
                   "cannot copy window \"{}\" because it has a frame clause", syntax.base->text);
  }
}

}  // namespace

WindowDefinition bind_window_definition(ExpressionBinder& binder, const ast::Window& syntax,
                                        const WindowDefinition* base) {
  if (syntax.partition_by.size() + syntax.order_by.size() > kMaxResultColumns) {
    throw error_at(syntax.position, sqlstate::kTooManyColumns, "a window can have at most {} keys", kMaxResultColumns);
  }
  WindowDefinition window;
  if (base != nullptr) {
    check_override(syntax, *base);
    window = *base;
  }
  const auto bind = [&](const ast::Expr& item) { return resolve_unknown(binder.context(), binder.bind(item)); };
  for (const ast::Expr& item : syntax.partition_by) window.partition.push_back(bind(item));
  for (const ast::SortKey& key : syntax.order_by) {
    window.order.push_back({bind(key.expr), key.descending, key.nulls_first.value_or(key.descending)});
  }
  if (syntax.frame) window.frame = FrameBinder(binder, *syntax.frame, window).bind(syntax.position);
  return window;
}

}  // namespace freshet::planner
