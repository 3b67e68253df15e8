#pragma once

// Derives a ScalarFunction from a plain C++ function:
//   R f(A...)  or  R f(CallContext&, A...)   cannot fail
//   Result<R> f(CallContext&, A...)          may fail
//   NullableResult<R> f(CallContext&, A...)  may fail or give NULL
// Text is a String or a std::string_view. A returned view lies in an argument, in the arena or in a literal.

#include <array>
#include <span>
#include <type_traits>
#include <utility>

#include "functions/calendar.h"
#include "functions/result.h"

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
  if (std::is_same_v<T, Timestamp>) return TypeId::Timestamp;
  if (std::is_same_v<T, TimestampTz>) return TypeId::TimestampTz;
  if (std::is_same_v<T, Interval>) return TypeId::Interval;
  __builtin_unreachable();  // Stops the compilation: T is no SQL type.
}();

template <class T>
[[gnu::always_inline]] inline T load(const void* datum) {
  if constexpr (std::is_same_v<T, std::string_view>) {
    return static_cast<const String*>(datum)->view();
  } else {
    T value;
    std::memcpy(static_cast<void*>(&value), datum, sizeof value);
    return value;
  }
}

/// Writes a function's return value to `datum`.
template <class T>
[[gnu::always_inline]] inline Outcome store(void* datum, const T& returned) {
  if constexpr (requires { returned.outcome; }) {
    return returned.outcome == Outcome::Value ? store(datum, returned.value) : returned.outcome;
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return store(datum, String(returned));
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
inline constexpr Returns kReturns{kTypeOf<R>};
template <class R>
inline constexpr Returns kReturns<Result<R>>{kTypeOf<R>, true};
template <class R>
inline constexpr Returns kReturns<NullableResult<R>>{kTypeOf<R>, true, true};

struct Signature {
  std::span<const TypeId> parameters;
  Returns returns;
  ScalarCall call;
};

template <auto F, class R, class... A>
struct Thunk {
  static constexpr std::array<TypeId, sizeof...(A)> kParameters{kTypeOf<A>...};

  static Outcome call(CallContext& context, void* result, const void* const* arguments) noexcept {
    return expand(context, result, arguments, std::index_sequence_for<A...>());
  }

  template <size_t... I>
  [[gnu::always_inline]] static Outcome expand(CallContext& context, void* result,
                                               [[maybe_unused]] const void* const* arguments,
                                               std::index_sequence<I...>) {
    if constexpr (std::is_invocable_v<decltype(F), A...>) {
      [[clang::always_inline]] return store(result, F(load<A>(arguments[I])...));
    } else {
      [[clang::always_inline]] return store(result, F(context, load<A>(arguments[I])...));
    }
  }

  static constexpr Signature kSignature{kParameters, kReturns<R>, call};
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
