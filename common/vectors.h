#pragma once

#include <type_traits>

namespace freshet {

/// The instructions that a function must be declared with to use those of the widest vectors by name.
#define FRESHET_WIDE_TARGET "avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi2,bmi,bmi2,lzcnt,popcnt"

namespace vectors {

template <bool kWide>
[[gnu::always_inline]] inline auto call(const auto& body) {
  if constexpr (std::is_invocable_v<decltype(body)>) {
    return body();
  } else {
    return body(std::bool_constant<kWide>());
  }
}

#if defined(__x86_64__)
[[gnu::target("avx2,bmi,bmi2,lzcnt,popcnt")]] auto with_avx2(const auto& body) { return call<false>(body); }
[[gnu::target(FRESHET_WIDE_TARGET)]] auto with_avx512(const auto& body) { return call<true>(body); }
#endif

}  // namespace vectors

/// Runs an always-inline lambda, compiled for the widest vectors that this processor has. It may take a bool_constant,
/// which says whether that is FRESHET_WIDE_TARGET.
auto run_vectorized(const auto& body) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("x86-64-v4") && __builtin_cpu_supports("avx512vbmi2")) return vectors::with_avx512(body);
  if (__builtin_cpu_supports("x86-64-v3")) return vectors::with_avx2(body);
#endif
  return vectors::call<false>(body);
}

}  // namespace freshet
