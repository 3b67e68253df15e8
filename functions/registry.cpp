#include "functions/registry.h"

#include <algorithm>
#include <deque>
#include <map>

#include "functions/builtins.h"

namespace freshet {
namespace functions {

// The build lists each function that is defined as `void register_NAME(Registry& registry)`.
#define FRESHET_REGISTER(name) void name(Registry& registry);
#include "registrars.inc"
#undef FRESHET_REGISTER

template <class T>
using Overloads = std::map<std::string, std::vector<const T*>, std::less<>>;

struct Registry::Tables {
  Tables() {
    Registry registry(*this);
#define FRESHET_REGISTER(name) name(registry);
#include "registrars.inc"
#undef FRESHET_REGISTER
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
  std::map<std::pair<TypeId, TypeId>, Cast> casts;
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
                         .returns_null = signature.returns.nullable,
                         .can_fail = signature.returns.can_fail})};
}

Registry::Entry Registry::add_cast(CastContext context, const Signature& signature) {
  const auto enter = [&](TypeId from, TypeId to) {
    Signature typed = signature;
    typed.parameters = {&from, 1};
    typed.returns.type = to;
    const Entry entry = add("$cast", typed);
    tables_.casts[{from, to}] = {&tables_.functions.back(), context};
    return entry;
  };
  const TypeId from = signature.parameters[0];
  const TypeId to = signature.returns.type;
  if (from == TypeId::Text) enter(TypeId::Varchar, to);
  if (to == TypeId::Text && from != to) enter(from, TypeId::Varchar);
  return enter(from, from == to ? TypeId::Varchar : to);
}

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
  const auto found = tables().casts.find({from, to});
  return found == tables().casts.end() ? nullptr : &found->second;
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
  static constexpr std::pair<std::string_view, TypeId> kNames[] = {{"boolean", Bool},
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
                                                                   {"interval", Interval}};
  for (const auto& [spelling, id] : kNames) {
    if (spelling == name) return id;
  }
  return std::nullopt;
}

}  // namespace freshet
