#pragma once

// For functions that fail by throwing: see Registry::add_throwing.

#include <string>
#include <string_view>
#include <utility>

#include "functions/failures.h"
#include "functions/result.h"

namespace freshet::functions {

/// Turns a failure into an exception.
inline Outcome or_throw(CallContext& context, Outcome outcome) {
  if (outcome == Outcome::Failed) throw *std::exchange(context.error, std::nullopt);
  return outcome;
}

/// Copies text or bytes into the context's arena. Throws past String::kMaxSize.
inline String keep_text(CallContext& context, std::string_view text) {
  if (text.size() > String::kMaxSize) or_throw(context, out_of_range(context, TypeId::Text));
  return context.arena->keep(text);
}

/// Stops the printing of a value whose text is far longer than the value, as that of 1e9999 is.
inline void check_printed_size(size_t size) {
  constexpr size_t kMaxPrinted = 4 * String::kMaxSize;
  if (size <= kMaxPrinted) return;
  throw Error(sqlstate::kProgramLimitExceeded, "value is too long to print")
      .with_detail("The text of a value has at most " + std::to_string(kMaxPrinted) + " bytes.");
}

}  // namespace freshet::functions
