#include <algorithm>

#include "planner/expressions/expression_binder.h"
#include "planner/expressions/overloads.h"

namespace freshet::planner {
namespace {

bool is_number(const ast::Literal* literal) {
  return literal != nullptr &&
         (literal->kind == ast::Literal::Kind::Integer || literal->kind == ast::Literal::Kind::Decimal);
}

/// PostgreSQL has operators for mixed types where the registry has one for a common type. This gives the operand types
/// that lead to the same result.
void adjust_mixed_types(std::string_view name, TypeId& left, TypeId& right) {
  for (const auto& [one, other] : {std::pair(&left, &right), std::pair(&right, &left)}) {
    if (*one == TypeId::Float32 && *other != TypeId::Float32 && category_of(*other) == TypeCategory::Number) {
      *one = TypeId::Float64;
    } else if (name == "||" && !is_array(*one) &&
               (category_of(*other) == TypeCategory::String || *other == TypeId::Unknown)) {
      *one = TypeId::Text;
    }
  }
}

/// Json and void compare only for the planner's own joins. References of different types compare as the oids that
/// they are, or else `text = 1` would be a comparison of two regclasses.
bool is_offered(const ScalarFunction& function, bool is_exact) {
  if (function.parameters.size() != 2 || function.parameters[0] != function.parameters[1]) return true;
  const TypeId type = function.parameters[0];
  return element_of(type) != TypeId::Json && type != TypeId::Void && (is_exact || !is_reference(type));
}

Error no_single_operator(std::string_view name, std::span<const Typed> operands, size_t matches, size_t position) {
  const std::string written = operands.size() == 1
                                  ? fmt::format("{} {}", name, operands[0].type_name())
                                  : fmt::format("{} {} {}", operands[0].type_name(), name, operands[1].type_name());
  if (matches > 1) {
    return error_at(position, sqlstate::kAmbiguousFunction, "operator is not unique: {}", written)
        .with_hint("Several operators fit equally well. Cast an operand to choose one.");
  }
  return error_at(position, sqlstate::kUndefinedFunction, "operator does not exist: {}", written)
      .with_hint("No operator of that name takes these types. A cast may help.");
}

}  // namespace

Expr ExpressionBinder::bind_node(const ast::Operator& node, const ast::Expr& syntax) {
  const auto* literal = syntax.operands[0].as<ast::Literal>();
  if (node.name == "-" && syntax.operands.size() == 1 && is_number(literal)) {
    return bind_number(*literal, true, syntax.position);
  }
  if (syntax.operands.size() == 2) {
    if (node.name == "~~" || node.name == "~~*") return bind_like(node.name, syntax);
    if (node.name == "!~~" || node.name == "!~~*") return negate(bind_like(node.name.substr(1), syntax));
  }
  return apply_operator(node.name, bind_all(syntax.operands), syntax.position);
}

Expr ExpressionBinder::bind_like(std::string_view name, const ast::Expr& syntax) {
  const ast::Expr& pattern = syntax.operands[1];
  const auto* wrapper = pattern.as<ast::Call>();
  const bool has_escape = wrapper != nullptr && wrapper->name.name == "like_escape" && pattern.operands.size() == 2;
  std::vector<Typed> operands = list_of(bind(syntax.operands[0]));
  for (Typed& operand : bind_all(has_escape ? pattern.operands : std::span(&pattern, 1))) {
    operands.push_back(std::move(operand));
  }
  return apply_operator(name, std::move(operands), syntax.position);
}

Expr ExpressionBinder::apply_operator(std::string_view name, Typed left, Typed right, size_t position) {
  return apply_operator(name, list_of(std::move(left), std::move(right)), position);
}

Expr ExpressionBinder::apply_operator(std::string_view name, std::vector<Typed> operands, size_t position) {
  std::vector<TypeId> types;
  for (const Typed& operand : operands) types.push_back(as_parameter(operand.type()));
  if (types.size() == 2 && std::ranges::count(types, TypeId::Bpchar) == 1 &&
      std::ranges::count(operands, TypeId::Varchar, &Typed::type) == 1) {
    // Unlike text, varchar yields to character(n).
    std::ranges::replace(types, TypeId::Text, TypeId::Unknown);
  }
  std::vector<TypeId> exact = types;
  if (types.size() == 2) {
    // A literal of unknown type is first taken to be like the other operand.
    std::ranges::replace(exact, TypeId::Unknown, types[0] == TypeId::Unknown ? types[1] : types[0]);
    adjust_mixed_types(name, types[0], types[1]);
  }
  if (const ScalarFunction* function = find_function(name, exact); function != nullptr && is_offered(*function, true)) {
    return apply(*function, std::move(operands), position);
  }

  if (name == "@?" || name == "@@") {
    throw unsupported(fmt::format("operator {}", name), "Reach into jsonb with ->, #> and @>.").at(position);
  }
  std::vector<Signature> signatures;
  std::vector<const ScalarFunction*> overloads;
  for (const ScalarFunction* overload : find_functions(name)) {
    if (!is_offered(*overload, false)) continue;
    overloads.push_back(overload);
    signatures.emplace_back(overload->parameters);
  }
  const std::vector<size_t> best = best_overloads(signatures, types);
  if (best.size() != 1) throw no_single_operator(name, operands, best.size(), position);
  return apply(*overloads[best[0]], std::move(operands), position);
}

}  // namespace freshet::planner
