#pragma once

// Derives a ScalarFunction from a plain C++ function:
//   R f(A...)  or  R f(CallContext&, A...)   cannot fail
//   Result<R> f(CallContext&, A...)          may fail
//   NullableResult<R> f(CallContext&, A...)  may fail or give NULL
// Text is a String or a std::string_view. A returned view lies in an argument, in the arena or in a literal.
// A std::optional parameter takes NULL; a NULL for any other gives NULL. See sql_types.h for the other types.

#include <array>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "common/memory_meter.h"
#include "functions/calendar.h"
#include "functions/result.h"
#include "functions/sql_types.h"

namespace freshet::functions {

template <class T>
inline constexpr TypeId kTypeOf = [] {
  if (std::is_same_v<T, bool>) return TypeId::Bool;
  if (std::is_same_v<T, int16_t>) return TypeId::Int16;
  if (std::is_same_v<T, int32_t>) return TypeId::Int32;
  if (std::is_same_v<T, int64_t>) return TypeId::Int64;
  if (std::is_same_v<T, float>) return TypeId::Float32;
  if (std::is_same_v<T, double>) return TypeId::Float64;
  if (std::is_same_v<T, Decimal>) return TypeId::Numeric;
  if (std::is_same_v<T, String> || std::is_same_v<T, std::string_view>) return TypeId::Text;
  if (std::is_same_v<T, Date>) return TypeId::Date;
  if (std::is_same_v<T, Time>) return TypeId::Time;
  if (std::is_same_v<T, Timestamp>) return TypeId::Timestamp;
  if (std::is_same_v<T, TimestampTz>) return TypeId::TimestampTz;
  if (std::is_same_v<T, Interval>) return TypeId::Interval;
  if (std::is_same_v<T, Composite>) return TypeId::Jsonb;
  if (std::is_same_v<T, const void*>) return kAnyElement;
  if constexpr (requires { T::kTypeId; }) return T::kTypeId;
  __builtin_unreachable();  // Stops the compilation: T is no SQL type.
}();
template <class T>
inline constexpr TypeId kTypeOf<std::optional<T>> = kTypeOf<T>;

template <class T>
struct ArrayOf : Array {
  static constexpr TypeId kTypeId = array_of(kTypeOf<T>);
};

template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
inline constexpr bool kTakesNull = kIsOptional<T> || std::is_same_v<T, const void*> || std::is_same_v<T, AnyValues>;

template <class T>
[[gnu::always_inline]] inline T load(const void* datum) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return static_cast<const String*>(datum)->view();
  } else if constexpr (std::is_same_v<T, const void*>) {
    return datum;
  } else if constexpr (kIsOptional<T>) {
    return datum == nullptr ? T() : T(load<typename T::value_type>(datum));
  } else {
    T value;
    std::memcpy(static_cast<void*>(&value), datum, sizeof value);
    return value;
  }
}

template <class T>
[[gnu::always_inline]] inline T load_argument(const void* const* argument) {
  if constexpr (std::is_same_v<T, AnyValues>) {
    return {load<std::string_view>(argument[0]), load<std::string_view>(argument[1]), argument + 2};
  } else {
    return load<T>(*argument);
  }
}

/// Writes a function's return value to `datum`.
template <class T>
[[gnu::always_inline]] inline Outcome store(void* datum, const T& returned) {
  if constexpr (requires { returned.outcome; }) {
    return returned.outcome == Outcome::Value ? store(datum, returned.value) : returned.outcome;
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return store(datum, String(returned));
  } else if constexpr (kIsOptional<T>) {
    return returned ? store(datum, *returned) : Outcome::Null;
  } else if constexpr (std::is_same_v<T, Element>) {
    if (returned.data() == nullptr) return Outcome::Null;
    std::memcpy(datum, returned.data(), returned.width());
    return Outcome::Value;
  } else {
    std::memcpy(datum, &returned, sizeof returned);
    return Outcome::Value;
  }
}

/// What a C++ return type says of a function.
struct Returns {
  TypeId type;
  bool can_fail = false;
  bool nullable = false;
};
template <class R>
inline constexpr Returns kReturns{kTypeOf<R>, false, kIsOptional<R> || std::is_same_v<R, Element>};
template <class R>
inline constexpr Returns kReturns<Result<R>>{kTypeOf<R>, true};
template <class R>
inline constexpr Returns kReturns<NullableResult<R>>{kTypeOf<R>, true, true};

struct Signature {
  std::span<const TypeId> parameters;
  Returns returns;
  ScalarCall call;
  bool strict = true;
};

/// Gives what `body` gives, or fails with what it throws.
Outcome catching(CallContext& context, const auto& body) noexcept {
  try {
    MemoryMeter::check();
    return body();
  } catch (...) {
    return context.fail(current_error());
  }
}

template <auto F, class R, class... A>
struct Thunk {
  static constexpr std::array<TypeId, sizeof...(A)> kParameters{kTypeOf<A>...};
  static constexpr bool kStrict = !(kTakesNull<A> || ...);

  static Outcome call(CallContext& context, void* result, const void* const* arguments) noexcept {
    return expand(context, result, arguments, std::index_sequence_for<A...>());
  }

  static Outcome call_catching(CallContext& context, void* result, const void* const* arguments) noexcept {
    return catching(context, [&] { return expand(context, result, arguments, std::index_sequence_for<A...>()); });
  }

  template <size_t... I>
  [[gnu::always_inline]] static Outcome expand(CallContext& context, void* result,
                                               [[maybe_unused]] const void* const* arguments,
                                               std::index_sequence<I...>) {
    if constexpr (!kStrict) {
      if (((!kTakesNull<A> && arguments[I] == nullptr) || ...)) return Outcome::Null;
    }
    if constexpr (std::is_invocable_v<decltype(F), A...>) {
      [[clang::always_inline]] return store(result, F(load_argument<A>(arguments + I)...));
    } else {
      [[clang::always_inline]] return store(result, F(context, load_argument<A>(arguments + I)...));
    }
  }

  static constexpr Signature signature(ScalarCall entry, bool throws) {
    const bool passes_null = !kStrict && !(kTakesNull<A> && ...);
    const Returns returns{kReturns<R>.type, kReturns<R>.can_fail || throws, kReturns<R>.nullable || passes_null};
    return {kParameters, returns, entry, kStrict};
  }
};

template <auto F, class R, class... A>
Thunk<F, R, std::remove_cvref_t<A>...> deduce_thunk(R (*)(A...));
template <auto F, class R, class... A>
Thunk<F, R, std::remove_cvref_t<A>...> deduce_thunk(R (*)(CallContext&, A...));

template <auto F>
using ThunkOf = decltype(deduce_thunk<F>(F));

/// Derives an Accumulator from a State with `add(T value, int64_t weight)` or `add(int64_t weight)`, `merge(const
/// State&)` and `kInvertible`, and from a function `R finish(CallContext&, const State&)`.
template <class State>
struct StateThunks {
  static_assert(alignof(State) <= 8 && std::is_trivially_copyable_v<State>);

  template <class T>
  static void add(void* state, [[maybe_unused]] const void* value, int64_t weight) noexcept {
    if constexpr (std::is_void_v<T>) {
      static_cast<State*>(state)->add(weight);
    } else {
      static_cast<State*>(state)->add(load<T>(value), weight);
    }
  }

  static void merge(void* state, const void* other) noexcept {
    static_cast<State*>(state)->merge(*static_cast<const State*>(other));
  }

  template <auto Finish>
  static Outcome finish(CallContext& context, void* result, const void* state) noexcept {
    return store(result, Finish(context, *static_cast<const State*>(state)));
  }
};

template <class T, auto Finish, class R, class State>
Accumulator describe_accumulator(R (*)(CallContext&, const State&)) {
  using Thunks = StateThunks<State>;
  Accumulator accumulator{.result = kReturns<R>.type,
                          .state_size = sizeof(State),
                          .invertible = State::kInvertible,
                          .returns_null = kReturns<R>.nullable,
                          .add = Thunks::template add<T>,
                          .merge = Thunks::merge,
                          .finish = Thunks::template finish<Finish>};
  if constexpr (!std::is_void_v<T>) accumulator.parameter = kTypeOf<T>;
  return accumulator;
}

}  // namespace freshet::functions
