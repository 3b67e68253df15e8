#include "engine/introspection/routines.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "common/ascii.h"
#include "common/postgres_type.h"
#include "functions/identifiers/reference.h"
#include "functions/registry.h"
#include "parser/parser.h"
#include "parser/scanner.h"

namespace freshet::introspection {
namespace {

constexpr uint32_t kFirstRoutine = 3000;

void add_overloads(std::vector<Routine>& routines, std::string_view name) {
  const std::string_view schema_name = name.starts_with("_pg_") ? kInformationSchema : kCatalogSchema;
  const auto add = [&](std::vector<TypeId> parameters, TypeId result) -> Routine& {
    return routines.emplace_back(Routine{0, schema_name, name, std::move(parameters), result});
  };
  for (const ScalarFunction* function : find_functions(name)) {
    Routine& routine = add(function->parameters, function->result);
    routine.strict = function->strict;
    routine.volatility = function->immutable && !function->zoned   ? 'i'
                         : function->immutable || function->stable ? 's'
                                                                   : 'v';
  }
  for (const SetFunction* function : find_set_functions(name)) {
    add(function->parameters, function->columns.front().type.id).rows = &function->columns;
  }
  for (const Accumulator* aggregate : find_accumulators(name)) {
    if (!aggregate->invertible) continue;  // Its twin stands for both.
    add({aggregate->parameter.value_or(TypeId::Unknown)}, aggregate->result).aggregate = true;
  }
  for (const Collector* aggregate : find_collectors(name))
    add(aggregate->parameters, aggregate->result).aggregate = true;
}

/// Drivers tell kinds of type apart by the names of these, such as array_recv. They cannot be called.
void add_conversions(std::vector<Routine>& routines) {
  static const auto kByName = [] {
    std::map<std::string, Routine> by_name;
    for (const PostgresType& type : postgres_types()) {
      by_name.try_emplace(type.function_prefix + "in", Routine{.parameters = {TypeId::Text}, .result = type.id});
      by_name.try_emplace(type.function_prefix + "out", Routine{.parameters = {type.id}, .result = TypeId::Text});
      by_name.try_emplace(type.function_prefix + "recv", Routine{.parameters = {TypeId::Bytea}, .result = type.id});
      by_name.try_emplace(type.function_prefix + "send", Routine{.parameters = {type.id}, .result = TypeId::Bytea});
    }
    return by_name;
  }();
  for (const auto& [name, routine] : kByName) routines.emplace_back(routine).name = name;
}

std::span<const Routine> built_ins_named(std::string_view name) {
  return std::ranges::equal_range(built_in_routines(), name, {}, &Routine::name);
}

}  // namespace

std::span<const Routine> built_in_routines() {
  static const std::vector<Routine> kRoutines = [] {
    std::vector<Routine> routines;
    for (const std::string_view name : function_names()) {
      if (name.starts_with("_pg_") || (name[0] >= 'a' && name[0] <= 'z' && name != "not"))
        add_overloads(routines, name);
    }
    add_conversions(routines);
    std::ranges::sort(routines, {}, [](const Routine& routine) { return std::tie(routine.name, routine.parameters); });
    uint32_t oid = kFirstRoutine;
    for (Routine& routine : routines) routine.oid = oid++;
    return routines;
  }();
  return kRoutines;
}

Routine routine_of(const SqlFunction& function) {
  Routine routine{function.id, function.schema_name, function.name, {}, function.result.id, function.strict, 'v'};
  for (const Field& parameter : function.parameters) routine.parameters.push_back(parameter.type.id);
  routine.sql = &function;
  return routine;
}

std::optional<Routine> find_routine(const Viewer& viewer, uint32_t oid) {
  if (const SqlFunction* function = viewer.find_function(oid)) return routine_of(*function);
  const std::span<const Routine> built_ins = built_in_routines();
  if (oid < kFirstRoutine || oid - kFirstRoutine >= built_ins.size()) return std::nullopt;
  return built_ins[oid - kFirstRoutine];
}

std::vector<Routine> find_routines(const Viewer& viewer, std::string_view schema_name, std::string_view name) {
  std::vector<Routine> found;
  const auto search = [&](std::string_view place) {
    const auto earlier = static_cast<ptrdiff_t>(found.size());
    const auto add = [&](const Routine& routine) {
      const auto hides = [&](const Routine& other) { return other.parameters == routine.parameters; };
      if (std::none_of(found.begin(), found.begin() + earlier, hides)) found.push_back(routine);
    };
    for (const Routine& routine : built_ins_named(name)) {
      if (routine.schema_name == place) add(routine);
    }
    for (const SqlFunctionPtr& function : viewer.catalog().overloads(place, name)) {
      if (viewer.find_function(function->id) != nullptr) add(routine_of(*function));
    }
  };
  if (schema_name.empty()) {
    std::ranges::for_each(viewer.path().schemas(), search);
  } else {
    search(schema_name);
  }
  return found;
}

Value routine_reference(std::string_view name) {
  const std::span<const Routine> found = built_ins_named(name);
  return found.empty() ? functions::reference_value(TypeId::RegProc, 0)
                       : functions::reference_value(TypeId::RegProc, found.front().oid, name);
}

FunctionBody body_of(const SqlFunction& function) {
  const std::vector<ast::Statement> statements = parse(function.definition);
  const auto& syntax = std::get<ast::CreateFunction>(statements.front().node);
  if (!syntax.returned) return {syntax.body, true};
  syntax::Scanner scanner(function.definition, syntax.result.position);
  syntax::Scanner::Piece piece = scanner.next();
  while (piece.kind != syntax::Scanner::Kind::End && !is_word(piece.text, "return")) piece = scanner.next();
  return {function.definition.substr(piece.position)};
}

}  // namespace freshet::introspection
