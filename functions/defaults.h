#pragma once

// Functions whose last arguments may be left out. Such a function is a lambda with default arguments, whose first
// parameter is the CallContext. It may throw.

#include <tuple>

#include "functions/builtins.h"

namespace freshet::functions {

template <const auto& Lambda, class... Arguments>
auto call_lambda(CallContext& context, Arguments... arguments) {
  return Lambda(context, arguments...);
}

/// Adds an overload for each prefix of `Parameters` with which the lambda can be called.
template <const auto& Lambda, class... Parameters>
void add_with_defaults(Registry& registry, std::string_view name) {
  const auto add_prefix = [&]<size_t... I>(std::index_sequence<I...>) {
    using All = std::tuple<Parameters...>;
    if constexpr (std::is_invocable_v<decltype(Lambda), CallContext&, std::tuple_element_t<I, All>...>) {
      registry.add_throwing<call_lambda<Lambda, std::tuple_element_t<I, All>...>>(name);
    }
  };
  [&]<size_t... Count>(std::index_sequence<Count...>) {
    (add_prefix(std::make_index_sequence<Count>()), ...);
  }(std::make_index_sequence<sizeof...(Parameters) + 1>());
}

}  // namespace freshet::functions
