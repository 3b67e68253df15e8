#include "functions/registry.h"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "functions/arrays/array_casts.h"
#include "functions/builtins.h"

namespace freshet {
namespace functions {

// The build lists each function that is defined as `void register_NAME(Registry& registry)`.
#define FRESHET_REGISTER(name) void name(Registry& registry);
#include "registrars.inc"
#undef FRESHET_REGISTER

template <class T>
using Overloads = std::map<std::string, std::vector<const T*>, std::less<>>;

namespace {

/// A small number for each type, arrays too.
constexpr size_t kTypeSlots = 2 * (kScalarTypes.size() + 1);
constexpr size_t slot_of(TypeId id) { return 2 * static_cast<size_t>(element_of(id)) + (is_array(id) ? 1 : 0); }

bool is_polymorphic(TypeId id) { return element_of(id) == kAnyElement; }

void instantiate(TypeId& id, TypeId element) {
  if (is_polymorphic(id)) id = is_array(id) ? array_of(element) : element;
}

}  // namespace

struct Registry::Tables {
  Tables() {
    Registry registry(*this);
#define FRESHET_REGISTER(name) name(registry);
#include "registrars.inc"
#undef FRESHET_REGISTER
    derive_array_casts(registry);
    registry.alias("ceiling", "ceil");
    registry.alias("mod", "%");
    registry.alias("pow", "power");
    registry.alias("^", "power");
  }

  std::deque<ScalarFunction> functions;
  std::deque<Accumulator> accumulators;
  std::deque<Collector> collectors;
  std::deque<SetFunction> set_functions;
  Overloads<Collector> collectors_by_name;
  Overloads<SetFunction> set_functions_by_name;
  Overloads<ScalarFunction> functions_by_name;
  Overloads<Accumulator> accumulators_by_name;
  std::array<std::array<Cast, kTypeSlots>, kTypeSlots> casts;
};

Registry::Entry Registry::Entry::monotone_in(size_t argument) {
  function_.monotone_in = argument;
  return *this;
}

Registry::Entry Registry::Entry::not_immutable() {
  function_.immutable = false;
  return *this;
}

Registry::Entry Registry::Entry::zoned() {
  function_.parameters.pop_back();
  function_.zoned = true;
  return *this;
}

void Registry::Entry::also_with_time_zone() {
  ScalarFunction copy = function_;
  std::ranges::replace(copy.parameters, TypeId::Timestamp, TypeId::TimestampTz);
  if (copy.result == TypeId::Timestamp) copy.result = TypeId::TimestampTz;
  registry_.insert(std::move(copy));
}

void Registry::add_collector(Collector collector) {
  const Collector& kept = tables_.collectors.emplace_back(std::move(collector));
  tables_.collectors_by_name[kept.name].push_back(&kept);
}

void Registry::add_set_function(SetFunction function) {
  if (std::ranges::any_of(function.parameters, is_polymorphic)) {
    for (const TypeId element : kScalarTypes) {
      SetFunction instance = function;
      for (TypeId& parameter : instance.parameters) instantiate(parameter, element);
      for (Field& column : instance.columns) instantiate(column.type.id, element);
      add_set_function(std::move(instance));
    }
    return;
  }
  const SetFunction& kept = tables_.set_functions.emplace_back(std::move(function));
  tables_.set_functions_by_name[kept.name].push_back(&kept);
}

ScalarFunction& Registry::insert(ScalarFunction function) {
  ScalarFunction& kept = tables_.functions.emplace_back(std::move(function));
  tables_.functions_by_name[kept.name].push_back(&kept);
  return kept;
}

Registry::Entry Registry::add(std::string_view name, const Signature& signature) {
  return {*this, insert({.name = std::string(name),
                         .parameters = {signature.parameters.begin(), signature.parameters.end()},
                         .result = signature.returns.type,
                         .call = signature.call,
                         .strict = signature.strict,
                         .returns_null = signature.returns.nullable,
                         .can_fail = signature.returns.can_fail})};
}

void Registry::add_polymorphic(std::string_view name, const Signature& signature, Zoned zoned) {
  for (const TypeId element : kScalarTypes) {
    if (element == TypeId::Varchar) continue;  // It converts to Text.
    std::vector<TypeId> parameters(signature.parameters.begin(), signature.parameters.end());
    for (TypeId& parameter : parameters) instantiate(parameter, element);
    Signature instance = signature;
    instance.parameters = parameters;
    instantiate(instance.returns.type, element);
    if (Entry entry = add(name, instance); zoned == Zoned::Yes) entry.zoned();
  }
}

Registry::Entry Registry::add_cast(CastContext context, const Signature& signature) {
  const Entry entry = add("$cast", signature);
  tables_.casts[slot_of(signature.parameters[0])][slot_of(signature.returns.type)] = {&tables_.functions.back(),
                                                                                      context};
  return entry;
}

Cast Registry::cast(TypeId from, TypeId to) const { return tables_.casts[slot_of(from)][slot_of(to)]; }

void Registry::add_accumulator(std::string_view name, Accumulator accumulator) {
  accumulator.name = name;
  const Accumulator& kept = tables_.accumulators.emplace_back(std::move(accumulator));
  tables_.accumulators_by_name[kept.name].push_back(&kept);
}

void Registry::alias(std::string_view name, std::string_view original) {
  for (const ScalarFunction* function : tables_.functions_by_name.at(std::string(original))) {
    ScalarFunction copy = *function;
    copy.name = name;
    insert(std::move(copy));
  }
}

}  // namespace functions

namespace {

const functions::Registry::Tables& tables() {
  static const auto* const kTables = new functions::Registry::Tables;  // Outlives threads that run during exit.
  return *kTables;
}

template <class T>
std::span<const T* const> find_overloads(const functions::Overloads<T>& overloads, std::string_view name) {
  const auto found = overloads.find(name);
  if (found == overloads.end()) return {};
  return found->second;
}

}  // namespace

std::span<const ScalarFunction* const> find_functions(std::string_view name) {
  return find_overloads(tables().functions_by_name, name);
}

const ScalarFunction* find_function(std::string_view name, std::span<const TypeId> parameters) {
  for (const ScalarFunction* function : find_functions(name)) {
    if (std::ranges::equal(function->parameters, parameters)) return function;
  }
  return nullptr;
}

const Cast* find_cast(TypeId from, TypeId to) {
  const Cast& cast = tables().casts[functions::slot_of(from)][functions::slot_of(to)];
  return cast.function == nullptr ? nullptr : &cast;
}

std::span<const Accumulator* const> find_accumulators(std::string_view name) {
  return find_overloads(tables().accumulators_by_name, name);
}

std::span<const Collector* const> find_collectors(std::string_view name) {
  return find_overloads(tables().collectors_by_name, name);
}

std::span<const SetFunction* const> find_set_functions(std::string_view name) {
  return find_overloads(tables().set_functions_by_name, name);
}

std::optional<TypeId> find_type(std::string_view name) {
  using enum TypeId;
  static constexpr std::pair<std::string_view, TypeId> kNames[] = {
      {"boolean", Bool},
      {"bool", Bool},
      {"smallint", Int16},
      {"int2", Int16},
      {"integer", Int32},
      {"int", Int32},
      {"int4", Int32},
      {"bigint", Int64},
      {"int8", Int64},
      {"real", Float32},
      {"float4", Float32},
      {"double precision", Float64},
      {"float8", Float64},
      {"float", Float64},
      {"numeric", Numeric},
      {"decimal", Numeric},
      {"dec", Numeric},
      {"text", Text},
      {"varchar", Varchar},
      {"character varying", Varchar},
      {"char varying", Varchar},
      {"date", Date},
      {"timestamp", Timestamp},
      {"timestamp without time zone", Timestamp},
      {"timestamptz", TimestampTz},
      {"timestamp with time zone", TimestampTz},
      {"interval", Interval},
      {"time", Time},
      {"time without time zone", Time},
      {"bytea", Bytea},
      {"uuid", Uuid},
      {"jsonb", Jsonb},
  };
  for (const auto& [spelling, id] : kNames) {
    if (spelling == name) return id;
  }
  return std::nullopt;
}

}  // namespace freshet
