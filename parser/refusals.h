#pragma once

#include <span>
#include <string_view>

namespace freshet::syntax {

/// Valid SQL that the grammar lacks. These are tried in order, and only on a statement that the grammar has rejected.
///
/// A pattern is tokens in lower case, with a space between them. `a|b` is either token, and `_` is any.
struct Refusal {
  std::string_view statement;  ///< How the statement starts. Empty for any statement.
  std::string_view phrase;     ///< Tokens among which is the rejected one. Empty if the start says it all.
  std::string_view hint;
  std::string_view what;  ///< What is not supported, where the tokens themselves do not say it well.
};

std::span<const Refusal> refusals();

}  // namespace freshet::syntax
