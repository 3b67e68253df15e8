#include "executor/guard.h"

#include <algorithm>

#include "common/ordering.h"
#include "plan/failing.h"

namespace freshet {
namespace {

using plan::Expr;

template <class T>
uint64_t key_of(const T& value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<uint64_t>(int64_t{value});
  } else {
    return hash_value(0, value);
  }
}

bool is_plain_text(TypeId type) { return type == TypeId::Text || type == TypeId::Varchar; }

std::optional<Guard> as_guard(const Expr& term, const plan::Scan& scan) {
  if (term.kind != Expr::Kind::Call || term.function->name != "=") return std::nullopt;
  const auto column = std::ranges::find(term.arguments, Expr::Kind::Column, &Expr::kind);
  const auto constant = std::ranges::find(term.arguments, Expr::Kind::Constant, &Expr::kind);
  if (column == term.arguments.end() || constant == term.arguments.end() || constant->value.is_null())
    return std::nullopt;
  const std::vector<TypeId>& types = term.function->parameters;
  if (!std::ranges::all_of(types, is_integer) && !std::ranges::all_of(types, is_plain_text)) return std::nullopt;
  Guard guard{.column = scan.columns[column->index]};
  if (guard.column >= scan.visible_columns) return std::nullopt;  // A hidden column moves when one is added.
  with_layout(constant->type.layout(), [&]<class T>() { guard.key = key_of(constant->value.as<T>()); });
  return guard;
}

}  // namespace

std::optional<Guard> find_guard(const Expr& condition, const plan::Scan& scan) {
  const auto terms = condition.kind == Expr::Kind::And ? condition.arguments : std::span<const Expr>(&condition, 1);
  for (const Expr& term : terms) {
    if (plan::can_fail(term)) break;
    if (std::optional<Guard> guard = as_guard(term, scan)) {
      guard->takes_nulls = plan::can_fail(condition);
      return guard;
    }
  }
  return std::nullopt;
}

const uint64_t* guard_keys(const Column& column, size_t rows, Arena& arena) {
  auto* keys = arena.allocate<uint64_t>(rows);
  with_layout(column.type.layout(), [&]<class T>() {
    for (size_t row = 0; row < rows; ++row) keys[row] = column.nulls[row] != 0 ? 0 : key_of(column.as<T>()[row]);
  });
  return keys;
}

}  // namespace freshet
