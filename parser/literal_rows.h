#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "parser/ast_expr.h"

namespace freshet::syntax {

/// Rows of a VALUES list that hold only numbers, signed or not, strings, NULL, TRUE, FALSE and DEFAULT. They are most
/// of the SQL text that a server sees, so they are read without ANTLR, into the trees that it would give.
struct LiteralRows {
  std::vector<std::vector<ast::Expr>> rows;
  size_t begin = 0;           ///< The offset of the first row.
  size_t end = 0;             ///< The offset after the last row.
  uint32_t next_ordinal = 0;  ///< That of the first literal after them.
};

/// Reads as many such rows as follow `position`, perhaps none. Their first literal has the given ordinal.
LiteralRows read_literal_rows(std::string_view sql, size_t position, uint32_t ordinal);

}  // namespace freshet::syntax
