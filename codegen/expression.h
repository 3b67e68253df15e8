#pragma once

#include "codegen/emitter.h"
#include "plan/expr.h"

namespace freshet::codegen {

/// Emits expressions over one row. Where a function fails, the kernel returns the row's index.
class ExpressionEmitter {
 public:
  ExpressionEmitter(Emitter& emit, const Row& row, Ir index) : emit_(emit), row_(row), index_(index) {}

  SqlValue value(const plan::Expr& expr);

  /// Goes on where the expression is true, and jumps where it is false or NULL.
  void require(const plan::Expr& condition, Emitter::Label otherwise);

 private:
  class Result;

  SqlValue constant(const plan::Expr& expr);
  SqlValue call(const plan::Expr& expr, bool null_on_failure);
  SqlValue connect(const plan::Expr& expr, bool decisive);
  SqlValue choose(const plan::Expr& expr);
  SqlValue coalesce(const plan::Expr& expr);
  SqlValue boolean(Ir condition);

  Emitter& emit_;
  const Row& row_;
  Ir index_;
  Row locals_;
  Ir arguments_ = nullptr;  // One array serves all calls that fit it, which keeps unoptimised stack frames small.
};

/// The frame's CallContext.
Ir call_context(Emitter& emit);

}  // namespace freshet::codegen
