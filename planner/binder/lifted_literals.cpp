#include "planner/binder/lifted_literals.h"

#include "functions/text_form.h"

namespace freshet::planner {

Expr LiftedLiterals::add(Entry entry) {
  entries_.push_back(entry);
  return {.kind = Expr::Kind::Parameter,
          .type = entry.parameter.type,
          .nullable = false,
          .index = static_cast<uint32_t>(entries_.size() - 1)};
}

Expr LiftedLiterals::lift(const ast::Literal& literal, Type type) {
  --room_;
  return add({.parameter = {literal.ordinal, type}, .text = literal.text});
}

bool LiftedLiterals::is_as_written(const Expr& expr) const {
  return expr.kind == Expr::Kind::Parameter && !entries_.empty() && entries_[expr.index].as_written;
}

Expr LiftedLiterals::read_as(const Expr& lifted, Type type) {
  const Entry& entry = entries_[lifted.index];
  parse_value(type, entry.text);
  return add({.parameter = {entry.parameter.literal, type}, .text = entry.text, .as_written = false});
}

std::vector<planned::Parameter> LiftedLiterals::collect(Node& root) const {
  std::vector<planned::Parameter> used;
  if (entries_.empty()) return used;
  std::vector<std::optional<uint32_t>> numbers(entries_.size());
  const auto renumber = [&](Expr& part) {
    if (part.kind != Expr::Kind::Parameter) return;
    std::optional<uint32_t>& number = numbers[part.index];
    if (!number) {
      number = static_cast<uint32_t>(used.size());
      used.push_back(entries_[part.index].parameter);
    }
    part.index = *number;
  };
  bottom_up(root, [&](Node& node) { for_each_expression(node, [&](Expr& expr) { plan::walk(expr, renumber); }); });
  return used;
}

}  // namespace freshet::planner
