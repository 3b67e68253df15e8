// pg_proc, pg_operator and their kin, and the functions that print a function.

#include <fmt/core.h>

#include "common/postgres_type.h"
#include "engine/introspection/function_support.h"
#include "engine/introspection/routines.h"
#include "engine/introspection/topics.h"
#include "functions/text/quoting.h"

namespace freshet::introspection {
namespace {

constexpr uint32_t kInternalLanguage = 12;
constexpr uint32_t kSqlLanguage = 14;

void list_routine(Listing& out, const Routine& routine) {
  std::vector<int64_t> types;
  for (const TypeId type : routine.parameters) types.push_back(postgres_type(type).oid);
  out.add({{"oid", routine.oid},
           {"proname", routine.name},
           {"pronamespace", out.viewer().schema_oid(routine.schema_name)},
           {"prokind", routine.aggregate ? 'a' : 'f'},
           {"proisstrict", routine.strict && !routine.aggregate},
           {"proretset", routine.rows != nullptr},
           {"provolatile", routine.volatility},
           {"pronargs", types.size()},
           {"prorettype", postgres_type(routine.result).oid},
           {"proargtypes", array_value(TypeId::OidVector, types)},
           {"prosrc", routine.name}});
}

void list_routines(Listing& out) {
  for (const Routine& routine : built_in_routines()) list_routine(out, routine);
  for (const SqlFunction* function : out.viewer().functions()) {
    list_routine(out, routine_of(*function));
    const FunctionBody body = body_of(*function);
    out.set({{"proowner", function->permissions.owner},
             {"prolang", kSqlLanguage},
             {"procost", 100},
             {"proparallel", 'u'},
             {"prosrc", ""},
             {body.quoted ? "prosrc" : "prosqlbody", body.text}});
    std::vector<std::string> names;
    for (const Field& parameter : function->parameters) names.push_back(parameter.name);
    if (!std::ranges::all_of(names, &std::string::empty)) {
      out.set({{"proargnames", array_value(array_of(TypeId::Text), names)}});
    }
  }
}

void list_aggregates(Listing& out) {
  for (const Routine& routine : built_in_routines()) {
    if (routine.aggregate)
      out.add({{"aggfnoid", functions::reference_value(TypeId::RegProc, routine.oid, routine.name)}});
  }
}

void list_operators(Listing& out) {
  uint32_t oid = 0;
  for (const std::string_view name : function_names()) {
    if (name.find_first_not_of("+-*/<>=~!@#%^&|?") != std::string_view::npos) continue;
    for (const ScalarFunction* function : find_functions(name)) {
      const std::vector<TypeId>& operands = function->parameters;
      if (operands.size() > 2) continue;  // LIKE with an escape.
      out.add({{"oid", ++oid},
               {"oprname", name},
               {"oprkind", operands.size() == 1 ? 'l' : 'b'},
               {"oprleft", operands.size() == 1 ? 0 : postgres_type(operands.front()).oid},
               {"oprright", postgres_type(operands.back()).oid},
               {"oprresult", postgres_type(function->result).oid}});
    }
  }
}

void list_languages(Listing& out) {
  out.add({{"oid", kInternalLanguage}, {"lanname", "internal"}});
  out.add({{"oid", kSqlLanguage}, {"lanname", "sql"}, {"lanpltrusted", true}});
}

std::string fields_text(const Schema& fields) {
  std::string text;
  for (const Field& field : fields) {
    if (!text.empty()) text += ", ";
    if (!field.name.empty()) text += functions::quote_identifier(field.name) + " ";
    text += field.type.id == TypeId::Unknown ? "VARIADIC \"any\"" : postgres_type(field.type.id).sql_name;
  }
  return text;
}

std::optional<std::string> arguments_text(const Routine& routine) {
  if (routine.sql != nullptr) return fields_text(routine.sql->parameters);
  Schema parameters;
  for (const TypeId type : routine.parameters) parameters.push_back({.type = type});
  return fields_text(parameters);
}

std::optional<std::string> result_text(const Routine& routine) {
  if (routine.rows != nullptr && routine.rows->size() > 1) return "TABLE(" + fields_text(*routine.rows) + ")";
  return (routine.rows != nullptr ? "SETOF " : "") + postgres_type(routine.result).sql_name;
}

std::optional<std::string> returned_text(const Routine& routine) {
  if (routine.sql == nullptr) return std::nullopt;
  FunctionBody body = body_of(*routine.sql);
  return body.quoted ? std::nullopt : std::optional(std::move(body.text));
}

std::optional<std::string> definition_text(const Routine& routine) {
  if (routine.sql == nullptr) return std::nullopt;
  const FunctionBody body = body_of(*routine.sql);
  std::string tag = "$function";
  while (body.text.find(tag) != std::string::npos) tag += 'x';
  return fmt::format("CREATE OR REPLACE FUNCTION {}({})\n RETURNS {}\n LANGUAGE sql\n{}{}\n",
                     qualified_name(routine.schema_name, routine.name), *arguments_text(routine), *result_text(routine),
                     routine.strict ? " STRICT\n" : "",
                     body.quoted ? fmt::format("AS {0}${1}{0}$", tag, body.text) : body.text);
}

template <auto text_of>
MaybeText describe(CallContext& context, Oid oid) {
  const auto viewer = Viewer::latest();
  const std::optional<Routine> routine = find_routine(*viewer, oid.number());
  return routine ? keep(context, text_of(*routine)) : std::nullopt;
}

constexpr Definition kDefinitions[] = {
    {kPgProc, "pg_proc",
     "oid oid, proname name, pronamespace oid, proowner oid=10, prolang oid=12, procost float4=1, prorows float4, "
     "provariadic oid, prosupport regproc, prokind char, prosecdef proleakproof proisstrict proretset bool, "
     "provolatile char, proparallel char=s, pronargs pronargdefaults int2, prorettype oid, proargtypes oidvector, "
     "proallargtypes _oid?, proargmodes _char?, proargnames _text?, proargdefaults text?, protrftypes _oid?, "
     "prosrc text, probin prosqlbody text?, proconfig proacl _text?",
     list_routines},
    {2600, "pg_aggregate",
     "aggfnoid regproc, aggkind char=n, aggnumdirectargs int2, aggtransfn aggfinalfn aggcombinefn aggserialfn "
     "aggdeserialfn aggmtransfn aggminvtransfn aggmfinalfn regproc, aggfinalextra aggmfinalextra bool, aggfinalmodify "
     "aggmfinalmodify char=r, aggsortop aggtranstype oid, aggtransspace int4, aggmtranstype oid, aggmtransspace int4, "
     "agginitval aggminitval text?",
     list_aggregates},
    {2612, "pg_language",
     "oid oid, lanname name, lanowner oid=10, lanispl lanpltrusted bool, lanplcallfoid laninline lanvalidator oid, "
     "lanacl _text?",
     list_languages},
    {2617, "pg_operator",
     "oid oid, oprname name, oprnamespace oid=11, oprowner oid=10, oprkind char, oprcanmerge oprcanhash bool, "
     "oprleft oprright oprresult oprcom oprnegate oid, oprcode oprrest oprjoin regproc",
     list_operators},
};

}  // namespace

Definitions procedure_relations() { return kDefinitions; }

void add_procedure_functions(Registry& registry) {
  add_stable<describe<arguments_text>>(registry, "pg_get_function_arguments");
  add_stable<describe<arguments_text>>(registry, "pg_get_function_identity_arguments");
  add_stable<describe<result_text>>(registry, "pg_get_function_result");
  add_stable<describe<returned_text>>(registry, "pg_get_function_sqlbody");
  add_stable<describe<definition_text>>(registry, "pg_get_functiondef");
}

}  // namespace freshet::introspection
