#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "parser/ast.h"

namespace freshet {

/// How deep brackets, operators, joins and set operations may nest. It bounds the depth of every tree that parse()
/// returns, so code that walks one may recurse. A chain of ANDs or of ORs is one level, however long, and a
/// subquery in an expression is two. At the limit, parse() itself takes up to 4 MB of stack.
inline constexpr size_t kMaxNesting = 500;

/// The most tokens in one statement. Rows of a VALUES list that hold only literals do not count.
inline constexpr size_t kMaxTokens = 1'000'000;

/// The statements of `sql`, without the empty ones. Thread-safe.
/// Throws an Error with a position: 42601 for bad syntax, 0A000 for SQL that the AST has no place for, 54001 beyond
/// kMaxNesting, 54000 beyond kMaxTokens, and 22021 for invalid UTF-8. It quotes nothing that may be a password.
std::vector<ast::Statement> parse(std::string_view sql);

}  // namespace freshet
