#pragma once

#include "functions/function.h"

namespace freshet::functions {

/// A T, or a failure whose error is in the CallContext. Both convert, so a function returns either as it is.
template <class T>
struct [[nodiscard]] Result {
  constexpr Result(T value) : value(value), outcome(Outcome::Value) {}
  constexpr Result(Outcome outcome) : outcome(outcome) {}

  constexpr bool failed() const { return outcome == Outcome::Failed; }

  T value{};
  Outcome outcome;
};

/// A Result that may also be Outcome::Null.
template <class T>
struct [[nodiscard]] NullableResult : Result<T> {
  using Result<T>::Result;
  constexpr NullableResult(Result<T> result) : Result<T>(result) {}
};

}  // namespace freshet::functions
