#pragma once

// Queries as written.

#include "parser/ast_expr.h"

namespace freshet::ast {

struct FromItem;
struct MatchRecognize;
using FromItemPtr = std::shared_ptr<const FromItem>;

/// `AS name (columns)`
struct Alias {
  Identifier name;
  std::vector<Identifier> columns;
};

/// TABLESAMPLE method (percent). The parser refuses REPEATABLE.
struct TableSample {
  Identifier method;
  Expr percent;
};

struct TableRef {
  QualifiedName name;
  ExprPtr as_of;  ///< FOR SYSTEM_TIME AS OF
  std::shared_ptr<const TableSample> sample;
};

struct DerivedTable {
  QueryPtr query;
  bool lateral = false;
};

/// A function in FROM, other than a WindowTable.
struct FunctionTable {
  Expr call;
  bool lateral = false;
  bool with_ordinality = false;
};

/// Every spelling of TUMBLE, HOP, CUMULATE and SESSION in FROM.
struct WindowTable {
  enum class Kind : uint8_t { Tumble, Hop, Cumulate, Session };

  Kind kind = Kind::Tumble;
  FromItemPtr input;  ///< A TableRef or a DerivedTable, with no alias.
  std::vector<Identifier> partition_by;
  Identifier time_column;
  std::vector<Expr> arguments;  ///< Those after the time column, however many were written.
};

/// Its FromItem's position is that of the first of the words that join.
struct Join {
  enum class Kind : uint8_t { Inner, Left, Right, Full, Cross };

  Kind kind = Kind::Inner;
  FromItemPtr left;
  FromItemPtr right;
  bool natural = false;
  ExprPtr on;
  std::vector<Identifier> using_columns;
};

/// `input MATCH_RECOGNIZE (...)`. Its FromItem's position is that of the keyword.
struct PatternTable {
  FromItemPtr input;
  std::shared_ptr<const MatchRecognize> clause;  ///< In parser/ast_pattern.h.
};

struct FromItem {
  std::variant<TableRef, DerivedTable, FunctionTable, WindowTable, Join, PatternTable> node;
  std::optional<Alias> alias;
  size_t position = 0;
};

struct SelectItem {
  Expr expr;  ///< May be a Star.
  std::optional<Identifier> alias;
};

struct NamedWindow {
  Identifier name;
  Window window;
};

/// `TABLE t` is `SELECT * FROM t`.
struct Select {
  bool distinct = false;  ///< Also set with DISTINCT ON.
  std::vector<Expr> distinct_on;
  std::vector<SelectItem> items;
  std::vector<FromItem> from;
  ExprPtr where;
  std::vector<Expr> group_by;
  bool group_by_distinct = false;
  ExprPtr having;
  std::vector<NamedWindow> windows;
};

/// No row is empty, but rows may differ in length.
struct Values {
  std::vector<std::vector<Expr>> rows;
};

struct SetOperation {
  enum class Kind : uint8_t { Union, Intersect, Except };

  Kind kind = Kind::Union;
  bool all = false;
  QueryPtr left;
  QueryPtr right;
};

struct CommonTable {
  Alias alias;
  QueryPtr query;
};

struct With {
  bool recursive = false;
  std::vector<CommonTable> tables;  ///< Empty if there is no WITH.
  size_t position = 0;
};

/// Brackets leave no node: `(SELECT ...) ORDER BY x` is one Query.
struct Query {
  With with;
  std::variant<Select, Values, SetOperation> body;
  std::vector<SortKey> order_by;
  ExprPtr limit;  ///< LIMIT ALL is a NULL literal. FETCH FIRST ROW ONLY is the Keyword "1".
  ExprPtr offset;
  bool with_ties = false;
  size_t position = 0;  ///< Of SELECT, VALUES or the set operator.
};

}  // namespace freshet::ast
