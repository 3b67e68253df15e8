#include "planner/expressions/sql_functions.h"

#include <algorithm>
#include <utility>

#include "parser/parser.h"
#include "planner/binder/windows.h"
#include "planner/expressions/overloads.h"

namespace freshet::planner {
namespace {

Error wrong_result(const SqlFunction& function, std::string detail) {
  return Error(sqlstate::kInvalidFunctionDefinition,
               "return type mismatch in function declared to return " + function.result.name())
      .with_detail(std::move(detail));
}

/// The value of a query's first row, as an expression.
ast::Expr first_value(const SqlFunction& function, ast::Query query) {
  const auto* select = std::get_if<ast::Select>(&query.body);
  if (select != nullptr && select->items.size() != 1) throw wrong_result(function, "The query must give one column.");
  if (select != nullptr && select->from.empty() && !select->where && select->group_by.empty() && !select->having &&
      query.with.tables.empty() && query.order_by.empty() && !query.limit && !query.offset) {
    return select->items[0].expr;
  }
  ast::Expr limit{ast::Literal{ast::Literal::Kind::Integer, "1"}};
  if (query.limit) limit = {ast::Call{.name = {.name = "least"}}, {limit, *query.limit}};
  query.limit = std::make_shared<const ast::Expr>(std::move(limit));
  query.with_ties = false;
  return {ast::Subquery{.query = std::make_shared<const ast::Query>(std::move(query))}};
}

ast::Expr body_of(const SqlFunction& function, const ast::CreateFunction& syntax) {
  if (syntax.returned) return *syntax.returned;
  std::vector<ast::Statement> statements = parse(syntax.body);
  if (statements.empty()) throw wrong_result(function, "The body is empty.");
  auto* query = std::get_if<ast::Query>(&statements[0].node);
  if (statements.size() > 1 || query == nullptr) throw unsupported("this function body", "Write one SELECT.");
  return first_value(function, std::move(*query));
}

/// Puts the values in the place of the parameters. A Local among them is adjusted for the Lets that it comes under.
void pass_arguments(Expr& expr, std::span<const Expr> values, uint32_t lets = 0) {
  if (expr.kind == Expr::Kind::Column) {
    expr = values[expr.index % values.size()];
    if (expr.kind == Expr::Kind::Local) expr.index += lets;
    return;
  }
  for (size_t i = 0; i < expr.arguments.size(); ++i) {
    pass_arguments(expr.arguments[i], values, lets + (expr.kind == Expr::Kind::Let && i == 1 ? 1 : 0));
  }
}

Expr null_if_any_is_null(const Schema& parameters, Expr body) {
  std::vector<Expr> tests;
  for (Expr& parameter : columns_of(parameters)) tests.push_back(is_null(std::move(parameter)));
  const Type type = body.type;
  return compound(Expr::Kind::Case, type,
                  list_of(compound(Expr::Kind::Or, TypeId::Bool, std::move(tests)), null_of(type), std::move(body)));
}

Expr apply_body(Expr body, std::vector<Expr> arguments) {
  // A subquery becomes a join below the expression, where no Local can be seen. It gets copies of the arguments.
  if (has_kind(body, Expr::Kind::Subquery)) {
    size_t size = 0;
    plan::walk(body, [&](const Expr& part) {
      if (part.kind != Expr::Kind::Column) return;
      const Expr& argument = arguments[part.index % arguments.size()];
      if ((size += size_of(argument)) > kMaxExpressionSize) {
        throw Error(sqlstate::kStatementTooComplex, "expression is too large");
      }
      if (is_volatile(argument)) {
        throw unsupported("a random argument to a function with a subquery", "Compute it in a subquery in FROM.");
      }
    });
    pass_arguments(body, arguments);
    return body;
  }
  const size_t count = arguments.size();
  SharedValues shared(std::move(arguments));
  std::vector<Expr> references;
  for (size_t i = 0; i < count; ++i) references.push_back(shared[i]);
  pass_arguments(body, references);
  return std::move(shared).around(std::move(body));
}

Expr inline_call(Context& context, const SqlFunction& function, std::vector<Typed> arguments, size_t position) {
  std::vector<Expr> values;
  for (Typed& argument : arguments) {
    values.push_back(coerce(context, std::move(argument), function.parameters[values.size()].type.id));
  }
  try {
    const Expansion expansion(context, function);
    Expr body = bind_function_body(context, function, std::get<ast::CreateFunction>(expansion.statement().node));
    if (function.strict && !values.empty()) body = null_if_any_is_null(function.parameters, std::move(body));
    Expr result = apply_body(std::move(body), std::move(values));
    check_complexity(result);
    return result;
  } catch (Error& error) {
    error.position = position;
    if (error.context.empty()) error.context = fmt::format("SQL function \"{}\"", function.name);
    throw;
  }
}

std::vector<TypeId> types_of(const Schema& parameters) {
  std::vector<TypeId> types;
  for (const Field& parameter : parameters) types.push_back(as_parameter(parameter.type.id));
  return types;
}

}  // namespace

Expr bind_function_body(Context& context, const SqlFunction& function, const ast::CreateFunction& syntax) {
  const size_t count = function.parameters.size();
  Schema numbered = function.parameters;
  for (size_t i = 0; i < count; ++i) numbered[i].name = fmt::format("${}", i + 1);
  Scope scope = Scope::of(function.name, function.parameters, count);
  scope.append(Scope::of("", std::move(numbered), count));

  const size_t outer_count = std::exchange(context.definitions.parameters, count);
  Typed value = ExpressionBinder(context, scope, {.name = "function bodies"}).bind(body_of(function, syntax));
  context.definitions.parameters = outer_count;
  if (!can_coerce(value.type(), function.result.id, CastContext::Assignment)) {
    throw wrong_result(function, fmt::format("Actual return type is {}.", value.type_name()));
  }
  return coerce(context, std::move(value), function.result.id);
}

std::optional<Expr> bind_sql_function(ExpressionBinder& binder, const ast::Call& node, const ast::Expr& syntax) {
  Context& context = binder.context();
  const ast::QualifiedName& name = node.name;
  const std::vector<SqlFunctionPtr> overloads = context.find_functions(name);
  if (overloads.empty()) return std::nullopt;
  if (node.star || node.distinct || node.filter || node.over || !node.order_by.empty()) {
    throw error_at(syntax.position, sqlstate::kWrongObjectType, "{} is not an aggregate or window function", name.name);
  }
  std::vector<Typed> arguments = binder.bind_all(syntax.operands);
  std::vector<TypeId> given;
  for (const Typed& argument : arguments) given.push_back(as_parameter(argument.type()));

  // Of two with the same parameters, the one that comes first in the search path hides the other. A stored definition
  // knows only of those that it chose.
  const auto is_hidden = [&](const ScalarFunction& built_in) {
    return std::ranges::any_of(overloads, [&](const SqlFunctionPtr& function) {
      return (context.definitions.is_expanding() || context.path.precedes_catalog(function->schema_name)) &&
             types_of(function->parameters) == built_in.parameters;
    });
  };
  std::vector<std::vector<TypeId>> candidates;
  if (name.schema.empty()) {
    for (const ScalarFunction* built_in : find_functions(name.name)) {
      if (!is_hidden(*built_in)) candidates.push_back(built_in->parameters);
    }
  }
  const size_t built_ins = candidates.size();
  for (const SqlFunctionPtr& function : overloads) candidates.push_back(types_of(function->parameters));
  const std::vector<size_t> best = best_overloads(std::vector<Signature>(candidates.begin(), candidates.end()), given);
  if (built_ins > 0 && (best.empty() || best[0] < built_ins)) {
    return binder.apply_function(name.name, std::move(arguments), syntax.position);
  }
  if (best.size() != 1) throw no_single_function(full_name(name), arguments, best.size(), syntax.position);
  const SqlFunction& chosen = *overloads[best[0] - built_ins];
  context.definitions.note_use(name, chosen.id);
  return inline_call(context, chosen, std::move(arguments), syntax.position);
}

Expr ExpressionBinder::bind_node(const ast::Parameter& node, const ast::Expr& syntax) {
  if (context_.definitions.parameters == 0) return context_.placeholders.use(node.number, syntax.position);
  if (node.number == 0 || node.number > context_.definitions.parameters) {
    throw error_at(syntax.position, sqlstate::kUndefinedParameter, "there is no parameter ${}", node.number);
  }
  return bind({.node = ast::ColumnRef{{fmt::format("${}", node.number)}}, .position = syntax.position}).expr;
}

void check_function_body(Context& context, const SqlFunction& function, const ast::CreateFunction& syntax) {
  try {
    check_complexity(bind_function_body(context, function, syntax));
  } catch (Error& error) {
    if (!syntax.returned || !error.position) error.position = syntax.body_position;
    throw;
  }
}

bool is_reserved_function_name(std::string_view name) {
  return is_aggregate(name) || !find_set_functions(name).empty() || is_group_window_function(name) ||
         name.starts_with('$') || name == "coalesce" || name == "nullif" || name == "greatest" || name == "least" ||
         name == "grouping";
}

}  // namespace freshet::planner
