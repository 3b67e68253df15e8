#include "codegen/expression.h"

#include "codegen/runtime.h"
#include "codegen/shape.h"

namespace freshet::codegen {

using plan::Expr;

/// A value that several branches set. It starts as NULL.
class ExpressionEmitter::Result {
 public:
  Result(Emitter& emit, Type type, bool nullable)
      : emit_(emit), type_(type), datum_(emit.room(type.width())), null_(nullable ? emit.room(1) : nullptr) {
    set_null(emit.ir().getTrue());
  }

  Ir datum() const { return datum_; }

  void set_null(Ir condition) {
    if (null_ != nullptr) emit_.store_flag(condition, null_);
  }
  void set(const SqlValue& value) {
    emit_.if_not_null(value, [&] { emit_.copy(datum_, value); });
    set_null(emit_.is_null(value));
  }

  SqlValue get() { return {type_, datum_, null_ != nullptr ? emit_.load_flag(null_) : nullptr}; }

 private:
  Emitter& emit_;
  Type type_;
  Ir datum_;
  Ir null_;
};

Ir call_context(Emitter& emit) {
  return emit.once([&] { return emit.load<void*>(emit.frame(), offsetof(Frame, context)); });
}

SqlValue ExpressionEmitter::value(const Expr& expr) {
  using enum Expr::Kind;
  switch (expr.kind) {
    case Column:
      return row_[expr.index];
    case Parameter:
      return constant(expr);
    case Call:
      return call(expr, false);
    case Try:
      return call(expr.arguments[0], true);
    case And:
    case Or:
      return connect(expr, expr.kind == Or);
    case IsNull:
      return boolean(emit_.is_null(value(expr.arguments[0])));
    case Case:
      return choose(expr);
    case Coalesce:
      return coalesce(expr);
    case Let: {
      locals_.push_back(value(expr.arguments[0]));
      const SqlValue result = value(expr.arguments[1]);
      locals_.pop_back();
      return result;
    }
    case Local:
      return locals_[locals_.size() - 1 - expr.index];
    case Constant:
    case Watermark:
    case Outer:
    case Subquery:
      break;
  }
  throw Error(sqlstate::kInternalError, "an expression that no kernel can hold reached the compiler");
}

void ExpressionEmitter::require(const Expr& condition, Emitter::Label otherwise) {
  if (condition.kind == Expr::Kind::And) {
    for (const Expr& term : condition.arguments) require(term, otherwise);
    return;
  }
  const SqlValue truth = value(condition);
  if (truth.null != nullptr) emit_.jump_if(truth.null, otherwise);
  emit_.jump_if(emit_.ir().CreateNot(emit_.load_flag(truth.datum)), otherwise);
}

SqlValue ExpressionEmitter::constant(const Expr& expr) {
  // A private copy cannot alias the kernel's stores, so it stays in a register through the loop.
  const SqlValue copy{expr.type, emit_.room(expr.type.width()), expr.nullable ? emit_.ir().getTrue() : nullptr};
  if (expr.nullable) return copy;
  emit_.once([&] {
    Ir constants = emit_.load<void*>(emit_.frame(), offsetof(Frame, constants));
    emit_.copy(copy.datum, {expr.type, emit_.load<void*>(constants, expr.index * sizeof(void*))});
    return copy.datum;
  });
  return copy;
}

SqlValue ExpressionEmitter::call(const Expr& expr, bool null_on_failure) {
  constexpr size_t kSharedArguments = 4;
  auto& ir = emit_.ir();
  const ScalarFunction& function = *expr.function.entry;

  Row values;
  Ir any_null = nullptr;
  for (const Expr& argument : expr.arguments) {
    const SqlValue& given = values.emplace_back(value(argument));
    if (function.strict && given.null != nullptr) {
      any_null = any_null != nullptr ? ir.CreateOr(any_null, given.null) : given.null;
    }
  }

  Result result(emit_, expr.type, any_null != nullptr || function.returns_null || null_on_failure);
  emit_.if_not_null({.null = any_null}, [&] {
    if (arguments_ == nullptr) arguments_ = emit_.room(kSharedArguments * sizeof(void*));
    Ir array = values.size() <= kSharedArguments ? arguments_ : emit_.room(values.size() * sizeof(void*));
    for (size_t i = 0; i < values.size(); ++i) {
      Ir datum = values[i].datum;
      if (!function.strict && values[i].null != nullptr) {
        datum = ir.CreateSelect(values[i].null, llvm::ConstantPointerNull::get(ir.getPtrTy()), datum);
      }
      emit_.store(datum, array, i * sizeof(void*));
    }
    Ir outcome = emit_.call(function.call, call_context(emit_), result.datum(), array);
    if (function.can_fail) {
      Ir failed = ir.CreateICmpEQ(outcome, emit_.constant(Outcome::Failed));
      if (null_on_failure) {
        emit_.if_(failed, [&] { emit_.call(runtime::clear_error, call_context(emit_)); });
      } else {
        emit_.return_if(failed, index_);
      }
    }
    result.set_null(ir.CreateICmpNE(outcome, emit_.constant(Outcome::Value)));
  });
  return result.get();
}

SqlValue ExpressionEmitter::connect(const Expr& expr, bool decisive) {
  auto& ir = emit_.ir();
  Result result(emit_, TypeId::Bool, expr.nullable);
  const Emitter::Label done = emit_.label();
  emit_.store_flag(ir.getInt1(decisive), result.datum());
  result.set_null(ir.getFalse());

  Ir unknown = ir.getFalse();
  for (const Expr& term : expr.arguments) {
    const SqlValue truth = value(term);
    emit_.if_not_null(
        truth, [&] { emit_.jump_if(ir.CreateICmpEQ(emit_.load_flag(truth.datum), ir.getInt1(decisive)), done); });
    if (truth.null != nullptr) unknown = ir.CreateOr(truth.null, unknown);
  }
  emit_.store_flag(ir.getInt1(!decisive), result.datum());
  result.set_null(unknown);
  emit_.place(done);
  return result.get();
}

SqlValue ExpressionEmitter::choose(const Expr& expr) {
  Result result(emit_, expr.type, expr.nullable);
  const Emitter::Label done = emit_.label();
  for (size_t i = 0; i + 1 < expr.arguments.size(); i += 2) {
    const Emitter::Label otherwise = emit_.label();
    require(expr.arguments[i], otherwise);
    result.set(value(expr.arguments[i + 1]));
    emit_.jump(done);
    emit_.place(otherwise);
  }
  result.set(value(expr.arguments.back()));
  emit_.place(done);
  return result.get();
}

SqlValue ExpressionEmitter::coalesce(const Expr& expr) {
  Result result(emit_, expr.type, expr.nullable);
  const Emitter::Label done = emit_.label();
  for (const Expr& argument : expr.arguments) {
    const SqlValue candidate = value(argument);
    result.set(candidate);
    if (candidate.null == nullptr) break;
    emit_.jump_if(emit_.ir().CreateNot(candidate.null), done);
  }
  emit_.place(done);
  return result.get();
}

SqlValue ExpressionEmitter::boolean(Ir condition) {
  const SqlValue result{TypeId::Bool, emit_.room(1)};
  emit_.store_flag(condition, result.datum);
  return result;
}

}  // namespace freshet::codegen
