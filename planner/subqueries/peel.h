#pragma once

// Preparing a subquery's plan for its join. What is peeled off its top is evaluated with the outer row at hand, and so
// needs no domain.

#include "planner/binder/context.h"

namespace freshet::planner {

/// A plan as a filter and a projection over the rest.
struct Peeled {
  Node core;
  std::vector<Expr> conditions;
  std::vector<Expr> columns;

  void put_back_conditions();
  Node put_back() &&;
};

enum class Duplicates : uint8_t { Count, Ignored };

Peeled peel(Node rows, Duplicates duplicates);

/// Restates the outer values of `rows` as just those that a domain needs, and gives them in terms of `arguments`.
std::vector<Expr> domain_values(Context& context, Node& rows, std::span<const Expr> arguments);

}  // namespace freshet::planner
