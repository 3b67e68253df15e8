// CREATE FUNCTION and DROP FUNCTION.

#include "planner/statements/ddl/functions.h"

#include <algorithm>

#include "planner/expressions/expression_binder.h"
#include "planner/expressions/sql_functions.h"
#include "planner/expressions/type_names.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/ddl/dependencies.h"
#include "planner/statements/ddl/objects.h"
#include "planner/statements/relations.h"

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

SqlFunctionPtr find_overload(const std::vector<SqlFunctionPtr>& overloads, const Schema& parameters) {
  for (const SqlFunctionPtr& function : overloads) {
    if (std::ranges::equal(function->parameters, parameters, {}, &Field::type, &Field::type)) return function;
  }
  return nullptr;
}

void check_replaceable(const Context& context, const SqlFunction& old, const SqlFunction& function) {
  if (old.result != function.result) {
    throw Error(sqlstate::kInvalidFunctionDefinition, "cannot change return type of existing function")
        .with_hint(fmt::format("Use DROP FUNCTION {} first.", old.signature()));
  }
  std::set<RelationId> callers{old.id};
  for (const Dependency& dependency : add_dependents(context, callers)) {
    const RelationPtr relation = context.catalog.find(dependency.dependent);
    if (relation == nullptr || !relation->is_stored()) continue;
    throw Error(sqlstate::kDependentObjectsStillExist,
                fmt::format("cannot replace function {} because {} depends on it", old.signature(),
                            describe(context, relation->id)))
        .with_hint("Its rows were computed or checked with the present body. Drop it first.");
  }
  if (std::ranges::any_of(function.uses, [&](RelationId id) { return callers.contains(id); })) {
    throw unsupported("a recursive function", "Use WITH RECURSIVE.");
  }
}

/// Null if there is none.
SqlFunctionPtr find_named(const Context& context, const ast::DropFunction::Signature& syntax) {
  const std::vector<SqlFunctionPtr> overloads = context.find_functions(syntax.name);
  if (syntax.parameters) return find_overload(overloads, bind_parameters(*syntax.parameters));
  if (overloads.size() > 1) {
    throw error_at(syntax.name.position, sqlstate::kAmbiguousFunction, "function name \"{}\" is not unique",
                   full_name(syntax.name))
        .with_hint("List the types of its parameters.");
  }
  return overloads.empty() ? nullptr : overloads[0];
}

std::string does_not_exist(const ast::DropFunction::Signature& syntax) {
  SqlFunction missing{.name = full_name(syntax.name)};
  if (syntax.parameters) missing.parameters = bind_parameters(*syntax.parameters);
  return fmt::format("function {} does not exist", missing.signature());
}

}  // namespace

SqlFunctionPtr function_named(const Context& context, const ast::DropFunction::Signature& syntax) {
  if (SqlFunctionPtr function = find_named(context, syntax)) return function;
  throw Error(sqlstate::kUndefinedFunction, does_not_exist(syntax)).at(syntax.name.position);
}

SqlFunctionPtr claim_signature(const Catalog& catalog, const SqlFunction& function, bool may_replace, size_t position) {
  if (is_reserved_function_name(function.name)) {
    throw unsupported(fmt::format("an overload of {}", function.name), "Choose another name.").at(position);
  }
  SqlFunctionPtr old = find_overload(catalog.overloads(function.schema_name, function.name), function.parameters);
  if (old == nullptr || may_replace) return old;
  throw error_at(position, sqlstate::kDuplicateFunction, "function \"{}\" already exists with same argument types",
                 function.name);
}

planned::ChangeCatalog plan_action(Context& context, const ast::CreateFunction& syntax) {
  const std::string& name = syntax.name.name;
  const size_t position = syntax.name.position;
  SqlFunction function{.id = context.catalog.next_id(),
                       .schema_name = creation_schema(context, syntax.name),
                       .name = name,
                       .definition = std::string(context.text),
                       .parameters = bind_parameters(syntax.parameters),
                       .result = bind_type(syntax.result).id,
                       .strict = syntax.strict,
                       .permissions = {.owner = context.rights.role()}};
  const SqlFunctionPtr old = claim_signature(context.catalog, function, syntax.or_replace, position);
  if (old) context.rights.require_owner(old->permissions, "function " + name);
  check_function_body(context, function, syntax);
  function.uses = context.definitions.uses();
  function.bound_names = context.definitions.bound_names();
  if (old) {
    with_position(position, [&] { check_replaceable(context, *old, function); });
    function.id = old->id;
    function.permissions = old->permissions;
    function.comment = old->comment;
  }
  return {.tag = "CREATE FUNCTION", .names = name, .change = {.functions = {std::move(function)}}};
}

planned::ChangeCatalog plan_action(Context& context, const ast::DropFunction& syntax) {
  std::set<RelationId> named;
  for (const ast::DropFunction::Signature& signature : syntax.functions) {
    if (syntax.if_exists && find_named(context, signature) == nullptr) {
      context.notices.push_back({.message = does_not_exist(signature) + ", skipping"});
      continue;
    }
    const SqlFunctionPtr function = function_named(context, signature);
    require_droppable(context, *function);
    named.insert(function->id);
  }
  return plan_drop(context, "DROP FUNCTION", named, {}, syntax.cascade);
}

}  // namespace freshet::planner
