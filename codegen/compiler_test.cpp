#include "codegen/compiler.h"

#include <gtest/gtest.h>

#include <limits>

#include "functions/registry.h"
#include "plan/evaluate.h"

namespace freshet::codegen {
namespace {

using plan::Expr;

const Schema kInput(2, {.type = TypeId::Int64});

Value bigint(int64_t value) { return Value::of(TypeId::Int64, value); }
Expr number(int64_t value) { return Expr::constant(bigint(value)); }
Expr call(std::string_view name, const Expr& a, const Expr& b) {
  return Expr::call(*find_function(name, std::vector{a.type.id, b.type.id}), {a, b});
}

std::vector<Expr> formulas(const Expr& a, const Expr& b) {
  const Expr quotient = call("/", a, b);
  const Expr safe = call("<>", b, number(0));
  const Expr positive = call(">", quotient, number(0));
  return {call("*", call("+", a, number(1)), b),
          quotient,
          {.kind = Expr::Kind::And, .type = TypeId::Bool, .arguments = {safe, positive}},
          {.kind = Expr::Kind::Or, .type = TypeId::Bool, .arguments = {safe, call("<", a, b)}},
          {.kind = Expr::Kind::Case, .type = TypeId::Int64, .arguments = {safe, quotient, a}},
          {.kind = Expr::Kind::Coalesce,
           .type = TypeId::Int64,
           .arguments = {{.kind = Expr::Kind::Try, .type = TypeId::Int64, .arguments = {quotient}}, b}}};
}

/// A value, or the SQLSTATE of a failure.
using Result = std::variant<Value, std::string>;

Result evaluated(const Expr& expr) {
  try {
    return plan::evaluate(expr);
  } catch (const Error& error) {
    return error.code;
  }
}

Result computed(const Code& code, const Pipeline& pipeline, Type type, const std::vector<Value>& row) {
  Arena arena;
  CallContext context{.arena = &arena};
  const Batch input = Batch::of_rows(kInput, {&row, 1}, arena);
  const Batch output = Batch::allocate({{.type = type}}, 1, arena);
  Frame frame = pipeline.frame(context, input);
  frame.output = output.columns.data();
  if (code.function(&frame, 0, 1) == 0) return context.error->code;
  return output.value(0, 0);
}

TEST(Jit, BothTiersAgreeWithEvaluate) {
  const std::vector<Value> samples{Value(TypeId::Int64), bigint(0), bigint(-1), bigint(7),
                                   bigint(std::numeric_limits<int64_t>::min())};
  const std::vector<Expr> over_columns = formulas(Expr::column(0, kInput[0]), Expr::column(1, kInput[1]));
  Jit jit;
  for (size_t i = 0; i < over_columns.size(); ++i) {
    const Pipeline pipeline(kInput, {plan::Project{{over_columns[i]}}}, {});
    for (const Tier tier : {Tier::Quick, Tier::Optimised}) {
      const Code code = jit.compile(pipeline.shape(), tier);
      for (const Value& a : samples) {
        for (const Value& b : samples) {
          const Result expected = evaluated(formulas(Expr::constant(a), Expr::constant(b))[i]);
          EXPECT_TRUE(computed(code, pipeline, over_columns[i].type, {a, b}) == expected) << "formula " << i;
        }
      }
    }
  }
}

TEST(Compiler, SharesAKernelBetweenPipelinesThatDifferInConstantsAndNames) {
  Compiler compiler;
  const auto kernel = [&](const char* name, std::string_view comparison, int64_t bound) {
    const Field field{name, TypeId::Int64};
    const plan::Filter filter{call(comparison, Expr::column(0, field), number(bound))};
    return compiler.kernel(Pipeline({field}, {filter}, {}).shape());
  };
  EXPECT_EQ(kernel("a", "<", 1), kernel("b", "<", 2));
  EXPECT_NE(kernel("a", "<", 1), kernel("a", ">", 1));
}

}  // namespace
}  // namespace freshet::codegen
