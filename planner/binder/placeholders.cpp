#include "planner/binder/placeholders.h"

#include <algorithm>

#include "planner/binder/context.h"

namespace freshet::planner {

Expr Placeholders::use(uint32_t number, size_t position) {
  if (!allowed_ || number == 0 || number > kMaxCount) {
    Error error = error_at(position, sqlstate::kUndefinedParameter, "there is no parameter ${}", number);
    if (!allowed_) error.hint = "Only a prepared query, INSERT, UPDATE or DELETE takes parameters.";
    throw error;
  }
  if (number > types_.size()) types_.resize(number, TypeId::Unknown);
  return {.kind = Expr::Kind::Parameter, .type = types_[number - 1], .index = number - 1};
}

Expr Placeholders::settle(Expr untyped, TypeId type) {
  TypeId& settled = types_[untyped.index];
  if (settled == TypeId::Unknown) settled = type;
  untyped.type = settled;
  return untyped;
}

std::vector<TypeId> Placeholders::types() const {
  const auto untyped = std::ranges::find(types_, TypeId::Unknown);
  if (untyped == types_.end()) return types_;
  const auto number = untyped - types_.begin() + 1;
  throw Error(sqlstate::kIndeterminateDatatype, fmt::format("could not determine data type of parameter ${}", number))
      .with_hint(fmt::format("Cast it where it is used, as in ${}::integer.", number));
}

}  // namespace freshet::planner
