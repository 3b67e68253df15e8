#include "plan/expr.h"

#include <algorithm>

#include "common/archive.h"
#include "functions/registry.h"

namespace freshet::plan {
namespace {

template <class Entry>
const Entry* find_stored(std::span<const Entry* const> overloads, std::string_view name, const auto& matches) {
  const auto found = std::ranges::find_if(overloads, matches);
  if (found != overloads.end()) return *found;
  throw Error(sqlstate::kDataCorrupted, "a stored plan calls the unknown function " + std::string(name));
}

template <class Entry>
const Entry* load_by_parameters(Reader& reader, std::span<const Entry* const> (*find)(std::string_view)) {
  Entry wanted;
  reader(wanted.name, wanted.parameters);
  return find_stored(find(wanted.name), wanted.name,
                     [&](const Entry* entry) { return entry->parameters == wanted.parameters; });
}

}  // namespace

template <>
void Builtin<ScalarFunction>::save(Writer& writer) const {
  if (entry != nullptr) writer(entry->name, entry->parameters, entry->result);
}

template <>
void Builtin<ScalarFunction>::load(Reader& reader) {
  if (reader.at_end()) return;
  ScalarFunction wanted;
  reader(wanted.name, wanted.parameters, wanted.result);
  entry = find_stored(find_functions(wanted.name), wanted.name, [&](const ScalarFunction* function) {
    return function->parameters == wanted.parameters && function->result == wanted.result;
  });
}

template <>
void Builtin<Accumulator>::save(Writer& writer) const {
  if (entry != nullptr) writer(entry->name, entry->parameter, entry->invertible);
}

template <>
void Builtin<Accumulator>::load(Reader& reader) {
  if (reader.at_end()) return;
  Accumulator wanted;
  reader(wanted.name, wanted.parameter, wanted.invertible);
  entry = find_stored(find_accumulators(wanted.name), wanted.name, [&](const Accumulator* accumulator) {
    return accumulator->parameter == wanted.parameter && accumulator->invertible == wanted.invertible;
  });
}

template <>
void Builtin<Collector>::save(Writer& writer) const {
  if (entry != nullptr) writer(entry->name, entry->parameters);
}

template <>
void Builtin<Collector>::load(Reader& reader) {
  if (!reader.at_end()) entry = load_by_parameters(reader, find_collectors);
}

template <>
void Builtin<SetFunction>::save(Writer& writer) const {
  writer(entry->name, entry->parameters);
}

template <>
void Builtin<SetFunction>::load(Reader& reader) {
  entry = load_by_parameters(reader, find_set_functions);
}

Expr Expr::column(uint32_t index, const Field& field) {
  return {.kind = Kind::Column, .type = field.type, .nullable = field.nullable, .index = index};
}

Expr Expr::constant(Value value) {
  return {.kind = Kind::Constant, .type = value.type(), .nullable = value.is_null(), .value = std::move(value)};
}

Expr Expr::call(const ScalarFunction& function, std::vector<Expr> arguments) {
  const bool nullable = function.returns_null || (function.strict && std::ranges::any_of(arguments, &Expr::nullable));
  return {.kind = Kind::Call,
          .type = function.result,
          .nullable = nullable,
          .function = {&function},
          .arguments = std::move(arguments)};
}

}  // namespace freshet::plan
