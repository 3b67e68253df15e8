#pragma once

#include "parser/ast_expr.h"

namespace freshet::ast {

/// `name = value` in WITH (...), or an option of COPY. COPY's old syntax is given under the new names.
struct Option {
  Identifier name;                   ///< Parts are joined with dots.
  std::optional<std::string> value;  ///< A string unescaped, a number with its sign, or a word in lower case.
  std::vector<Identifier> columns;   ///< FORCE_QUOTE (a, b)
  bool star = false;                 ///< FORCE_QUOTE *
  size_t value_position = 0;
  size_t end = 0;  ///< In a list of `name = value`: the offset after its last token.
};

}  // namespace freshet::ast
