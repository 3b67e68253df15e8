#include "executor/patterns/formula.h"

#include <map>

namespace freshet::patterns {

Formula::Formula(FlowContext& context, const Schema& slots, std::vector<plan::Expr> expressions) {
  std::map<uint32_t, uint32_t> columns;
  for (plan::Expr& expression : expressions) {
    output_.push_back({.type = expression.type});
    plan::walk(expression, [&](plan::Expr& expr) {
      if (expr.kind != plan::Expr::Kind::Column) return;
      const auto [known, added] = columns.try_emplace(expr.index, slots_.size());
      if (added) {
        slots_.push_back(expr.index);
        input_.push_back(slots[expr.index]);
      }
      expr.index = known->second;
    });
  }
  pipeline_.emplace(input_, std::vector<codegen::Stage>{plan::Project{std::move(expressions)}}, context.parameters);
  kernel_ = context.kernel(pipeline_->shape()).shared_from_this();
}

SingleRow::SingleRow(const Formula& formula)
    : formula_(formula),
      row_(Batch::allocate(formula.input(), 1, arena_)),
      results_(Batch::allocate(formula.output(), 1, arena_)) {}

}  // namespace freshet::patterns
