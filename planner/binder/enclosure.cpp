#include "planner/binder/enclosure.h"

#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

Enclosure::Enclosure(ExpressionBinder& outer)
    : outer_(outer), parent_(std::exchange(outer.context().surroundings.enclosure, this)) {}

Enclosure::~Enclosure() { outer_.context().surroundings.enclosure = parent_; }

size_t Enclosure::distance_to(std::span<const std::string> names, bool is_range) const {
  size_t distance = 1;
  for (const Enclosure* level = this; level != nullptr; level = level->parent_, ++distance) {
    const Scope& scope = level->outer_.scope();
    if (!level->hidden && (is_range ? scope.has_range(names) : scope.claims(names))) return distance;
  }
  return 0;
}

const Scope* Enclosure::find_scope(const std::function<bool(const Scope&)>& matches) const {
  if (!hidden && matches(outer_.scope())) return &outer_.scope();
  return parent_ != nullptr ? parent_->find_scope(matches) : nullptr;
}

Expr Enclosure::bind_outside(const ast::Expr& syntax, size_t distance) {
  if (distance > 1) return capture(arguments_, parent_->bind_outside(syntax, distance - 1));
  const Override outside(outer_.context().surroundings.enclosure, parent_);
  return capture(arguments_, outer_.bind(syntax).expr);
}

std::vector<std::pair<Expr, std::string>> Enclosure::expand_outside(const ast::Star& star, size_t position,
                                                                    size_t distance) {
  std::vector<std::pair<Expr, std::string>> columns;
  if (distance > 1) {
    columns = parent_->expand_outside(star, position, distance - 1);
  } else {
    for (const uint32_t column : outer_.scope().expand(star.qualifier, position)) {
      columns.emplace_back(outer_.bind_column(column, position).expr, outer_.scope().row[column].name);
    }
  }
  for (auto& [value, _] : columns) value = capture(arguments_, std::move(value));
  return columns;
}

Expr Enclosure::pass_in(const Expr& value, const Enclosure* origin) {
  return this == origin ? value : capture(arguments_, parent_->pass_in(value, origin));
}

}  // namespace freshet::planner
