#pragma once

#include <optional>
#include <vector>

#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

/// What OVER says, in expressions.
struct WindowDefinition {
  struct OrderKey {
    Expr value;
    bool descending = false;
    bool nulls_first = false;

    bool operator==(const OrderKey&) const = default;
  };

  std::vector<Expr> partition;
  std::vector<OrderKey> order;
  std::optional<plan::Frame> frame;  ///< Its limits are positions in `limits`.
  std::vector<Expr> limits;

  bool operator==(const WindowDefinition&) const = default;
};

/// `base` is the window that `syntax` names, if it names one.
WindowDefinition bind_window_definition(ExpressionBinder& binder, const ast::Window& syntax,
                                        const WindowDefinition* base);

}  // namespace freshet::planner
