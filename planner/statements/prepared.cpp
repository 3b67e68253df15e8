#include "planner/arguments.h"
#include "planner/expressions/expression_binder.h"
#include "planner/expressions/type_names.h"
#include "planner/statements/statements.h"

namespace freshet {
namespace planner {

planned::Prepare plan_action(Context&, const ast::Prepare& syntax) {
  planned::Prepare prepare{.name = syntax.name.text, .statement = syntax.statement};
  for (const ast::TypeName& name : syntax.parameter_types) {
    prepare.parameter_types.push_back(name.name == "unknown" ? TypeId::Unknown : bind_type(name).id);
  }
  return prepare;
}

planned::Execute plan_action(Context&, const ast::Execute& syntax) {
  return {syntax.name.text, std::make_shared<const ast::Execute>(syntax)};
}

planned::Deallocate plan_action(Context&, const ast::Deallocate& syntax) {
  return {syntax.name ? std::optional(syntax.name->text) : std::nullopt};
}

}  // namespace planner

std::vector<plan::Expr> plan_arguments(const planned::Execute& execute, std::span<const TypeId> types,
                                       const Catalog& catalog, const SessionFacts& session) {
  using namespace planner;
  const std::vector<ast::Expr>& given = execute.syntax->arguments;
  if (given.size() != types.size()) {
    throw Error(sqlstate::kSyntaxError,
                fmt::format("wrong number of parameters for prepared statement \"{}\"", execute.name))
        .with_detail(fmt::format("Expected {} parameters but got {}.", types.size(), given.size()));
  }
  Context context{.catalog = catalog, .session = session};
  const Scope no_columns;
  std::vector<plan::Expr> arguments;
  for (size_t i = 0; i < given.size(); ++i) {
    Typed value = ExpressionBinder(context, no_columns, {.name = "EXECUTE parameters"}).bind(given[i]);
    if (!context.subqueries.empty()) {
      throw unsupported("a subquery in an EXECUTE parameter", "Put it into the prepared statement.").at(value.position);
    }
    if (!can_coerce(value.type(), types[i], CastContext::Assignment)) {
      throw error_at(value.position, sqlstate::kDatatypeMismatch,
                     "parameter ${} of type {} cannot be coerced to the expected type {}", i + 1, value.type_name(),
                     Type(types[i]).name())
          .with_hint("You will need to rewrite or cast the expression.");
    }
    arguments.push_back(coerce(context, std::move(value), types[i]));
    check_complexity(arguments.back());
  }
  return arguments;
}

}  // namespace freshet
