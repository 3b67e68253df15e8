#pragma once

#include <cstdint>
#include <vector>

#include "planner/algebra/expressions.h"

namespace freshet::planner {

/// The $1, $2 and so on of a statement that is being prepared. $n is the plan's Parameter n - 1, so such a statement
/// lifts no literals. One that the client left untyped is like a quoted literal: its first use gives it a type.
class Placeholders {
 public:
  /// The protocol counts them in 16 bits.
  static constexpr uint32_t kMaxCount = 65'535;

  Placeholders() = default;
  Placeholders(std::vector<TypeId> declared, bool allowed) : types_(std::move(declared)), allowed_(allowed) {}

  /// Throws 42P02 if the statement cannot have it.
  Expr use(uint32_t number, size_t position);

  bool is_untyped(const Expr& expr) const {
    return allowed_ && expr.kind == Expr::Kind::Parameter && expr.type.id == TypeId::Unknown;
  }

  /// Gives `type` to one that was untyped when it was bound, unless another use has given it a type since.
  Expr settle(Expr untyped, TypeId type);

  /// For a use that tells nothing of the type, as in `$1 IS NULL OR x = $1`. The plan is then void, and the statement
  /// must be bound again with the types that the other uses gave.
  void postpone() { postponed_ = true; }
  bool has_postponed() const { return postponed_; }

  /// Throws 42P18 if one is still untyped.
  std::vector<TypeId> types() const;

 private:
  std::vector<TypeId> types_;
  bool allowed_ = false;
  bool postponed_ = false;
};

}  // namespace freshet::planner
