#include "planner/expressions/session_values.h"

#include <algorithm>

#include "functions/arrays/array.h"

namespace freshet::planner {
namespace {

Expr name_constant(std::string_view text) { return Expr::constant(Value::text(text, TypeId::Name)); }

Expr name_array(std::span<const std::string> names) {
  functions::ArrayBuilder builder(TypeId::Text);
  for (const std::string& name : names) {
    const String element(name);
    builder.add(&element);
  }
  Arena arena;
  CallContext call{.arena = &arena};
  return Expr::constant(Value::of(array_of(TypeId::Name), builder.finish(call)));
}

Expr bind_current_schemas(ExpressionBinder& binder, const ast::Expr& argument) {
  const SearchPath& path = binder.context().path;
  const TypeId type = array_of(TypeId::Name);
  SharedValues with_implicit(list_of(binder.bind_condition(argument, "current_schemas")));
  Expr choice = compound(Expr::Kind::Case, type,
                         {with_implicit[0], name_array(path.schemas()), negate(with_implicit[0]),
                          name_array(path.stated()), null_of(type)});
  return std::move(with_implicit).around(std::move(choice));
}

std::optional<Expr> value_of(ExpressionBinder& binder, std::string_view name, std::span<const ast::Expr> arguments) {
  const Context& context = binder.context();
  if (name == "current_schemas" && arguments.size() == 1) return bind_current_schemas(binder, arguments[0]);
  if (!arguments.empty()) return std::nullopt;
  if (name == "current_user" || name == "current_role" || name == "user") return name_constant(context.session.user);
  if (name == "session_user") return name_constant(context.session.session_user);
  if (name == "current_catalog" || name == "current_database") return name_constant(context.session.database);
  if (name != "current_schema") return std::nullopt;
  return context.path.stated().empty() ? null_of(TypeId::Name) : name_constant(context.path.stated()[0]);
}

}  // namespace

std::optional<Expr> bind_session_value(ExpressionBinder& binder, std::string_view name, const ast::Expr& syntax) {
  std::optional<Expr> value = value_of(binder, name, syntax.operands);
  // A stored expression would keep the value of whoever made it.
  if (value && (binder.context().lifetime == Lifetime::Maintained || binder.context().binds_stored_expression)) {
    throw unsupported(fmt::format("{} in the definition of a relation", name),
                      "Use it in the statement that reads or writes.")
        .at(syntax.position);
  }
  return value;
}

}  // namespace freshet::planner
