#pragma once

namespace freshet::testing {

/// A sanitizer's shadow memory and quarantine make resident memory say nothing about the program.
inline constexpr bool kSanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);

}  // namespace freshet::testing
