// CREATE FUNCTION and DROP FUNCTION.

#include <algorithm>

#include "planner/expressions/expression_binder.h"
#include "planner/expressions/sql_functions.h"
#include "planner/expressions/type_names.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"

namespace freshet::planner {
namespace {

constexpr size_t kMaxParameters = 100;

/// As in PostgreSQL, the types lose their modifiers.
Schema bind_parameters(std::span<const ast::FunctionParameter> syntax) {
  Schema parameters;
  for (const auto& [name, type] : syntax) {
    if (parameters.size() == kMaxParameters) {
      throw error_at(type.position, sqlstate::kTooManyArguments, "functions cannot have more than {} arguments",
                     kMaxParameters);
    }
    if (!name.text.empty() && std::ranges::count(parameters, name.text, &Field::name) > 0) {
      throw error_at(name.position, sqlstate::kInvalidFunctionDefinition, "parameter name \"{}\" used more than once",
                     name.text);
    }
    parameters.push_back({name.text, bind_type(type).id});
  }
  return parameters;
}

SqlFunctionPtr find_overload(const Context& context, const ast::QualifiedName& name, const Schema& parameters) {
  for (const SqlFunctionPtr& function : context.catalog.overloads(schema_of(name), name.name)) {
    if (std::ranges::equal(function->parameters, parameters, {}, &Field::type, &Field::type)) return function;
  }
  return nullptr;
}

void check_replaceable(const Catalog& catalog, const SqlFunction& old, const SqlFunction& function) {
  if (old.result != function.result) {
    throw Error(sqlstate::kInvalidFunctionDefinition, "cannot change return type of existing function")
        .with_hint(fmt::format("Use DROP FUNCTION {} first.", old.signature()));
  }
  std::set<RelationId> callers{old.id};
  for (const Dependency& dependency : add_dependents(catalog, callers)) {
    const RelationPtr relation = catalog.find(dependency.dependent);
    if (relation == nullptr || !relation->is_stored()) continue;
    throw Error(
        sqlstate::kDependentObjectsStillExist,
        fmt::format("cannot replace function {} because {} depends on it", old.signature(), describe(*relation)))
        .with_hint("Its rows were computed or checked with the present body. Drop it first.");
  }
  if (std::ranges::any_of(function.uses, [&](RelationId id) { return callers.contains(id); })) {
    throw unsupported("a recursive function", "Use WITH RECURSIVE.");
  }
}

/// Null if there is none.
SqlFunctionPtr find_named(const Context& context, const ast::DropFunction::Signature& syntax) {
  if (syntax.parameters) return find_overload(context, syntax.name, bind_parameters(*syntax.parameters));
  const std::vector<SqlFunctionPtr> overloads = context.catalog.overloads(schema_of(syntax.name), syntax.name.name);
  if (overloads.size() > 1) {
    throw error_at(syntax.name.position, sqlstate::kAmbiguousFunction, "function name \"{}\" is not unique",
                   full_name(syntax.name))
        .with_hint("List the types of its parameters.");
  }
  return overloads.empty() ? nullptr : overloads[0];
}

}  // namespace

planned::Create plan_action(Context& context, const ast::CreateFunction& syntax) {
  const std::string& name = syntax.name.name;
  const size_t position = syntax.name.position;
  SqlFunction function{.id = context.catalog.next_id(),
                       .schema_name = creation_schema(context, syntax.name),
                       .name = name,
                       .definition = std::string(context.text),
                       .parameters = bind_parameters(syntax.parameters),
                       .result = bind_type(syntax.result).id,
                       .strict = syntax.strict};
  if (is_reserved_function_name(name)) {
    throw unsupported(fmt::format("an overload of {}", name), "Choose another name.").at(position);
  }
  const SqlFunctionPtr old = find_overload(context, syntax.name, function.parameters);
  if (old && !syntax.or_replace) {
    throw error_at(position, sqlstate::kDuplicateFunction, "function \"{}\" already exists with same argument types",
                   name);
  }
  check_function_body(context, function, syntax);
  function.uses = context.definitions.uses();
  if (old) {
    with_position(position, [&] { check_replaceable(context.catalog, *old, function); });
    function.id = old->id;
  }
  return {.tag = "CREATE FUNCTION", .name = name, .functions = {std::move(function)}};
}

planned::Drop plan_action(Context& context, const ast::DropFunction& syntax) {
  std::set<RelationId> named;
  for (const ast::DropFunction::Signature& signature : syntax.functions) {
    if (const SqlFunctionPtr function = find_named(context, signature)) {
      named.insert(function->id);
      continue;
    }
    SqlFunction missing{.name = full_name(signature.name)};
    if (signature.parameters) missing.parameters = bind_parameters(*signature.parameters);
    const std::string message = fmt::format("function {} does not exist", missing.signature());
    if (!syntax.if_exists) throw Error(sqlstate::kUndefinedFunction, message).at(signature.name.position);
    context.notices.push_back({.message = message + ", skipping"});
  }
  return plan_drop(context, "DROP FUNCTION", named, {}, syntax.cascade);
}

}  // namespace freshet::planner
