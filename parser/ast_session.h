#pragma once

// Subscriptions, cursors and prepared statements as written.

#include "parser/ast_expr.h"
#include "parser/ast_option.h"

namespace freshet::ast {

struct Statement;

/// A statement inside another. Its `begin` and `end` are offsets into the same text, and its literals keep their
/// ordinals there.
using StatementPtr = std::shared_ptr<const Statement>;

/// SUBSCRIBE [TO] relation [WITH (options)]
struct Subscribe {
  QualifiedName relation;
  std::vector<Option> options;
};

/// The parser refuses SCROLL.
struct DeclareCursor {
  Identifier name;
  bool binary = false;
  bool hold = false;
  StatementPtr statement;  ///< A Query or a Subscribe.
};

/// FETCH or MOVE. The parser refuses every direction but forward.
struct Fetch {
  Identifier cursor;
  bool move = false;
  std::optional<uint64_t> count = 1;  ///< None for ALL. Never 0.
};

struct CloseCursor {
  std::optional<Identifier> name;  ///< None for ALL.
};

struct Prepare {
  Identifier name;
  std::vector<TypeName> parameter_types;
  StatementPtr statement;  ///< A Query, Insert, Update or Delete.
};

struct Execute {
  Identifier name;
  std::vector<Expr> arguments;
};

struct Deallocate {
  std::optional<Identifier> name;  ///< None for ALL.
};

struct Discard {
  enum class Kind : uint8_t { All, Plans, Sequences, Temporary };
  Kind kind = Kind::All;
};

/// The channel is left out: with no LISTEN, nobody listens to any.
struct Unlisten {};

}  // namespace freshet::ast
