#include "plan/window_grid.h"

#include "functions/registry.h"

namespace freshet::plan {

using functions::WindowGrid;

static_assert(static_cast<int>(WindowGrid::Unit::Days) == static_cast<int>(Windowing::Unit::Days) &&
              static_cast<int>(WindowGrid::Unit::Months) == static_cast<int>(Windowing::Unit::Months));

WindowGrid grid_of(const Windowing& windowing) {
  WindowGrid grid{windowing.kind == Windowing::Kind::Cumulate, static_cast<WindowGrid::Unit>(windowing.unit),
                  windowing.step, windowing.size, windowing.offset};
  if (windowing.time_zone.empty()) return grid;
  CallContext context;
  const auto zone = functions::zone_in_force(context, windowing.time_zone);
  if (zone.failed()) throw Error(*context.error);
  grid.zone = zone.value;
  return grid;
}

Expr call_on_grid(std::string_view name, const Windowing& windowing, Expr time) {
  std::vector<TypeId> types{time.type.id};
  std::vector<Expr> arguments{std::move(time)};
  for (const Value& value : {Value::of(TypeId::Bool, windowing.kind == Windowing::Kind::Cumulate),
                             Value::of(TypeId::Int32, static_cast<int32_t>(windowing.unit)),
                             Value::of(TypeId::Int64, windowing.step), Value::of(TypeId::Int64, windowing.size),
                             Value::of(TypeId::Int64, windowing.offset), Value::text(windowing.time_zone)}) {
    types.push_back(arguments.emplace_back(Expr::constant(value)).type.id);
  }
  return Expr::call(*find_function(name, types), std::move(arguments));
}

}  // namespace freshet::plan
