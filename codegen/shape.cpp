#include "codegen/shape.h"

#include "common/overloaded.h"

namespace freshet::codegen {

Pipeline::Pipeline(Schema input, std::vector<Stage> stages, std::span<const Value> parameters)
    : input_(std::move(input)), stages_(std::move(stages)) {
  for (Field& field : input_) field.name.clear();

  const auto lift = [&](plan::Expr& expr) {
    using enum plan::Expr::Kind;
    if (expr.kind != Constant && expr.kind != Parameter) return;
    constants_.push_back(expr.kind == Constant ? std::move(expr.value) : parameters[expr.index]);
    expr = {.kind = Parameter,
            .type = expr.type,
            .nullable = constants_.back().is_null(),
            .index = static_cast<uint32_t>(constants_.size() - 1)};
  };
  for (Stage& stage : stages_) {
    std::visit(Overloaded{[&](plan::Filter& filter) { plan::walk(filter.condition, lift); },
                          [&](plan::Project& project) {
                            for (plan::Expr& column : project.columns) plan::walk(column, lift);
                          }},
               stage);
  }
  for (const Value& constant : constants_) datums_.push_back(constant.data());
}

}  // namespace freshet::codegen
