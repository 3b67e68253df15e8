#pragma once

// Where built-in functions are entered. To add one, write it as signature.h describes and add a line to the
// `register_` function of its file. In a hot file (see CMakeLists.txt) it stays out of the anonymous namespace, since
// the JIT finds it by its symbol.

#include <initializer_list>
#include <string_view>

#include "functions/generator.h"
#include "functions/registry.h"
#include "functions/signature.h"

namespace freshet::functions {

class Registry {
 public:
  struct Tables;

  /// Says more about the function that was just added.
  class Entry {
   public:
    Entry(Registry& registry, ScalarFunction& function) : registry_(registry), function_(function) {}

    Entry monotone_in(size_t argument);
    Entry not_immutable();
    Entry stable();

    /// The last parameter is the name of a time zone, which the planner supplies.
    Entry zoned();

    /// Adds a copy that has TimestampTz wherever this one has Timestamp. Comes last.
    void also_with_time_zone();

   private:
    Registry& registry_;
    ScalarFunction& function_;
  };

  explicit Registry(Tables& tables) : tables_(tables) {}

  template <auto F>
  Entry add(std::string_view name) {
    return add(name, ThunkOf<F>::signature(ThunkOf<F>::call, false));
  }

  /// For a function that fails by throwing an Error, which suits those that recurse or allocate.
  template <auto F>
  Entry add_throwing(std::string_view name) {
    return add(name, ThunkOf<F>::signature(ThunkOf<F>::call_catching, true));
  }

  /// A throwing function of Arrays and their elements. Adds an overload for each element type.
  template <auto F>
  void add_polymorphic(std::string_view name, Zoned zoned = Zoned::No) {
    add_polymorphic(name, ThunkOf<F>::signature(ThunkOf<F>::call_catching, true), zoned);
  }

  template <auto F>
  Entry add_cast(CastContext context) {
    return add_cast(context, ThunkOf<F>::signature(ThunkOf<F>::call, false));
  }

  /// An aggregate over values of type T, or over rows if T is void.
  template <class T, auto Finish>
  void add_accumulator(std::string_view name) {
    add_accumulator(name, describe_accumulator<T, Finish>(Finish));
  }

  /// F returns a Generator. A sole column may go without a name. With Arrays it is added for each element type.
  template <auto F>
  void add_set_function(std::string_view name, std::initializer_list<std::string_view> columns = {""},
                        Zoned zoned = Zoned::No) {
    add_set_function(describe_set_function<F>(F, name, columns, zoned));
  }

  Entry add(std::string_view name, const Signature& signature);
  Entry add_cast(CastContext context, const Signature& signature);
  void add_collector(Collector collector);
  void add_set_function(SetFunction function);

  /// Has no function if none was added so far.
  Cast cast(TypeId from, TypeId to) const;

  /// Copies the overloads that `original` has so far.
  void alias(std::string_view name, std::string_view original);

 private:
  void add_polymorphic(std::string_view name, const Signature& signature, Zoned zoned);
  void add_accumulator(std::string_view name, Accumulator accumulator);
  ScalarFunction& insert(ScalarFunction function);

  Tables& tables_;
};

/// Enters functions that need what lies above this folder, such as the catalog. No other thread may be using the
/// registry.
void extend_registry(void (*add)(Registry& registry));

}  // namespace freshet::functions
