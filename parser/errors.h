#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "common/error.h"

namespace freshet::syntax {

/// `problem at or near "text"`, or `problem at end of input` if the text is empty.
Error error_near(std::string_view problem, std::string_view text, size_t position);

/// Leaves a message without the SQL text or bytes that it ends with.
void remove_quotation(Error& error);

Error too_deep(size_t position);

/// A token as typed. The end of the input has no text.
struct Spelled {
  std::string_view text;
  size_t position = 0;
};

/// Why the grammar rejected a statement at `tokens[culprit]`: 0A000 if that is part of some valid SQL that Freshet
/// lacks, else 42601.
Error explain_rejection(std::span<const Spelled> tokens, size_t culprit);

}  // namespace freshet::syntax
