// CREATE FUNCTION and DROP FUNCTION.

#include <map>

#include "common/ascii.h"
#include "parser/antlr/builder.h"

namespace freshet::syntax {
namespace {

std::vector<ast::FunctionParameter> parameters(G::ParametersContext* rule) {
  std::vector<ast::FunctionParameter> list;
  for (auto* item : rule->parameter()) {
    const Token& word = first(item);
    if (is_word(word.text, "out") || is_word(word.text, "inout")) {
      throw unsupported("an output parameter", "Give the result's type after RETURNS.").at(word.position);
    }
    list.push_back({optional_identifier(item->identifier()).value_or(ast::Identifier{}), type_name(item->typeName())});
  }
  return list;
}

/// Options that exclude one another have the same.
size_t group_of(size_t option) {
  if (option == G::RETURNS || option == G::CALLED) return G::STRICT;
  return option == G::STABLE || option == G::VOLATILE ? size_t{G::IMMUTABLE} : option;
}

void require_sql(G::FunctionOptionContext* language) {
  const std::string name = language->STRING() ? string_of(language->STRING()) : identifier(language->identifier()).text;
  if (name == "sql") return;
  throw unsupported("language " + name, "Write the function as one SELECT, with LANGUAGE sql.")
      .at(last(language).position);
}

}  // namespace

/// Volatility, LEAKPROOF, PARALLEL and COST tell a planner what it cannot see in the body. Ours sees all of it.
ast::CreateFunction Builder::create_function(G::CreateFunctionContext* rule) {
  ast::CreateFunction function{.name = qualified_name(rule->qualifiedName()),
                               .or_replace = rule->REPLACE() != nullptr,
                               .parameters = parameters(rule->parameters()),
                               .result = type_name(rule->typeName()),
                               .returned = optional_expr(rule->expr())};
  std::map<size_t, G::FunctionOptionContext*> options;
  for (auto* option : rule->functionOption()) {
    if (options.emplace(group_of(option->kind->getType()), option).second) continue;
    throw redundant_option(first(option));
  }
  const auto invalid = [&](const char* message) {
    return Error(sqlstate::kInvalidFunctionDefinition, message).at(function.name.position);
  };
  if (options.contains(G::LANGUAGE)) {
    require_sql(options[G::LANGUAGE]);
  } else if (!function.returned) {
    throw invalid("no language specified");
  }
  function.strict = options.contains(G::STRICT) && !options[G::STRICT]->CALLED();
  if (function.returned) {
    if (options.contains(G::AS)) throw invalid("duplicate function body specified");
    function.body_position = first(rule->expr()).position;
  } else {
    if (!options.contains(G::AS)) throw invalid("no function body specified");
    function.body = string_of(options[G::AS]->STRING());
    function.body_position = last(options[G::AS]).position;
  }
  return function;
}

ast::DropFunction::Signature signature(G::SignatureContext* rule) {
  ast::DropFunction::Signature result{qualified_name(rule->qualifiedName())};
  if (rule->parameters()) result.parameters = parameters(rule->parameters());
  return result;
}

ast::DropFunction drop_function(G::DropFunctionContext* rule) {
  ast::DropFunction drop{.if_exists = rule->IF() != nullptr, .cascade = rule->CASCADE() != nullptr};
  for (auto* item : rule->signature()) drop.functions.push_back(signature(item));
  return drop;
}

}  // namespace freshet::syntax
