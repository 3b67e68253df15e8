#pragma once

// MATCH_RECOGNIZE as written. As in the standard, the name of a pattern variable is folded to upper case.

#include "common/ascii.h"
#include "parser/ast_expr.h"

namespace freshet::ast {

/// Brackets leave no node, and neither does a list of one part.
struct Pattern {
  enum class Kind : uint8_t {
    Sequence,  ///< With no parts it is `()`.
    Variable,
    Alternation,
    Permutation,
    Repetition,
    Exclusion,
    Chain,  ///< Parts joined by `->`.
    Not,    ///< `NOT variable`, wherever it was written.
    Start,
    End,
  };

  Kind kind = Kind::Sequence;
  std::vector<Pattern> parts;
  std::string variable;
  uint32_t min = 0;
  std::optional<uint32_t> max;
  bool reluctant = false;
  size_t position = 0;  ///< Of a Repetition's quantifier, a Chain's first arrow, or else the first token.
};

struct MatchRecognize {
  enum class Rows : uint8_t { One, AllShowEmpty, AllOmitEmpty, AllWithUnmatched };
  enum class Skip : uint8_t { PastLastRow, ToNextRow, ToFirst, ToLast };

  /// A measure, or a variable's condition.
  struct Named {
    Identifier name;
    Expr expr;
  };

  struct Subset {
    Identifier name;
    std::vector<Identifier> members;
  };

  std::vector<Expr> partition_by;
  std::vector<SortKey> order_by;
  std::vector<Named> measures;
  Rows rows = Rows::One;
  Skip skip = Skip::PastLastRow;
  std::optional<Identifier> skip_target;
  Pattern pattern;
  ExprPtr within;
  std::vector<Subset> subsets;
  std::vector<Named> definitions;
};

/// The pattern variable that a name stands for, which has been read like any other.
inline std::string variable_name(std::string name, bool quoted) {
  if (quoted) return name;
  return upper_case(name);
}

}  // namespace freshet::ast
