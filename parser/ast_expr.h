#pragma once

// Expressions as written. Every `position` is a byte offset into the SQL text, and is where PostgreSQL points its
// errors: at an operator, else at the first token. Names have their quotes undone, or are folded to lower case.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace freshet::ast {

struct Expr;
struct Query;
struct SortKey;
struct Window;

/// Nodes behind a pointer are immutable, so a tree is cheap to copy. Null means that the part was left out.
using ExprPtr = std::shared_ptr<const Expr>;
using QueryPtr = std::shared_ptr<const Query>;

struct Identifier {
  std::string text;
  size_t position = 0;
};

/// The name of a relation or function.
struct QualifiedName {
  std::string schema;  ///< Empty if left out.
  std::string name;
  size_t position = 0;
};

enum class IntervalField : uint8_t { Year, Month, Day, Hour, Minute, Second };

/// `MINUTE` (first == last) or `DAY TO SECOND`.
struct IntervalFields {
  IntervalField first = IntervalField::Second;
  IntervalField last = IntervalField::Second;
};

struct TypeName {
  /// SQL's own spellings become PostgreSQL's internal names: bool, int2, int4, int8, float4, float8, numeric, varchar,
  /// bpchar, bit, varbit, time, timetz, timestamp, timestamptz, interval. Any other name is as written, less
  /// `pg_catalog.`.
  std::string name;
  std::vector<int32_t> modifiers;  ///< The 10 and 4 of NUMERIC(10, 4).
  std::optional<IntervalFields> interval_fields;
  bool array = false;
  size_t position = 0;
};

struct Literal {
  /// An Integer is digits alone, of any length. A Decimal has a point or an exponent.
  enum class Kind : uint8_t { Null, Bool, Integer, Decimal, String };

  Kind kind = Kind::Null;
  std::string text;      ///< "true" or "false"; a number without a sign (`-1` is an Operator); a string, unescaped.
  uint32_t ordinal = 0;  ///< Of a number or string: its index in the Fingerprint::literals of the whole text.
};

/// `$1`
struct Parameter {
  uint32_t number = 0;
};

/// `c`, `t.c` or `s.t.c`
struct ColumnRef {
  std::vector<std::string> names;
  bool quoted = false;  ///< The first name was, which matters if it is a pattern variable.
};

/// `*`, `t.*` or `s.t.*`
struct Star {
  std::vector<std::string> qualifier;
  bool quoted = false;  ///< As in ColumnRef.
};

/// DEFAULT. As in PostgreSQL it parses anywhere, and the binder says where it is not allowed.
struct Default {};

/// Prefix with one operand, infix with two. `!=` is "<>". LIKE is "~~", NOT LIKE "!~~", ILIKE "~~*" and NOT ILIKE
/// "!~~*"; with ESCAPE their second operand is a Call of like_escape(pattern, escape). SIMILAR TO is "~" or "!~" on a
/// Call of similar_to_escape(pattern [, escape]).
struct Operator {
  std::string name;
};

/// And and Or have two or more operands, Not has one.
struct Logical {
  enum class Kind : uint8_t { And, Or, Not };
  Kind kind = Kind::And;
};

/// `x IS [NOT] ...`. DistinctFrom has two operands, the others one.
struct Is {
  enum class Kind : uint8_t { Null, True, False, Unknown, DistinctFrom };
  Kind kind = Kind::Null;
  bool negated = false;
};

/// Operands: value, low, high.
struct Between {
  bool negated = false;
  bool symmetric = false;
};

/// Operands: the value, then the list.
struct InList {
  bool negated = false;
};

/// Operands: [subject], then a WHEN and a THEN for each branch, then [else].
struct Case {
  bool has_subject = false;
  bool has_else = false;
};

/// CAST, TRY_CAST, `::`, and typed literals such as `DATE '2024-01-01'` and `INTERVAL '5' MINUTE`. One operand.
struct Cast {
  TypeName type;
  bool null_on_error = false;  ///< TRY_CAST
};

/// The operands are the arguments. SQL's special forms become the calls that PostgreSQL makes of them:
///   EXTRACT(f FROM x)        extract('f', x), where 'f' is a Keyword unless it was written as a string
///   SUBSTRING(s FROM a FOR n)  substring(s, a, n); with no FROM, a is the Keyword "1"
///   TRIM(LEADING c FROM s)   ltrim(s, c), and likewise rtrim and btrim
///   POSITION(a IN s)         position(s, a)
///   OVERLAY(s PLACING r FROM a FOR n)  overlay(s, r, a, n)
///   x AT TIME ZONE z         timezone(z, x)
///   CURRENT_TIMESTAMP[(p)]   current_timestamp([p]), and likewise current_date, localtimestamp, current_user, ...
/// COALESCE, NULLIF, GREATEST, LEAST, GROUPING, and TUMBLE or TUMBLE_START over a GROUP BY are calls by those names.
struct Call {
  enum class Reach : uint8_t { Unstated, Running, Final };

  QualifiedName name;
  bool star = false;  ///< count(*)
  bool distinct = false;
  bool within_group = false;  ///< `order_by` came from WITHIN GROUP.
  std::vector<SortKey> order_by;
  ExprPtr filter;
  std::shared_ptr<const Window> over;
  Reach reach = Reach::Unstated;  ///< RUNNING or FINAL before the name.
};

/// A constant that the syntax implies. It binds like a quoted literal of unknown type, but has no ordinal.
struct Keyword {
  std::string text;
};

/// Any and All have one operand, the left side. `x IN (query)` is "=" Any, and NOT IN is a Not of that.
struct Subquery {
  enum class Kind : uint8_t { Scalar, Exists, Array, Any, All };
  Kind kind = Kind::Scalar;
  std::string operator_name;
  QueryPtr query;
};

/// `x op ANY (array)` or `x op ALL (array)`. Two operands.
struct ArrayComparison {
  std::string operator_name;
  bool all = false;
};

/// `(a, b)` or `ROW(a, b)`
struct Row {
  bool keyword = false;  ///< Written with ROW.
};

/// `ARRAY[a, b]`
struct Array {};

/// `x[i]`, whose operands are x and i, or `x[lower:upper]`, whose operands are x and the bounds that are present.
struct Subscript {
  bool slice = false;
  bool has_lower = false;
  bool has_upper = false;
};

/// `(x).field`, or with an empty name `(x).*`. One operand.
struct FieldSelect {
  std::string name;
};

/// `x COLLATE name`. One operand.
struct Collate {
  std::string name;
};

/// Only in GROUP BY. `()` is Empty. An operand that is a Row with no keyword stands for several columns at once.
struct GroupingSet {
  enum class Kind : uint8_t { Empty, Rollup, Cube, Sets };
  Kind kind = Kind::Empty;
};

/// Brackets leave no node.
struct Expr {
  using Node =
      std::variant<Literal, Parameter, ColumnRef, Star, Default, Operator, Logical, Is, Between, InList, Case, Cast,
                   Call, Keyword, Subquery, ArrayComparison, Row, Array, Subscript, FieldSelect, Collate, GroupingSet>;

  Node node;
  std::vector<Expr> operands;
  size_t position = 0;

  /// Null if the node is of another kind.
  template <typename T>
  const T* as() const {
    return std::get_if<T>(&node);
  }
};

struct SortKey {
  Expr expr;
  bool descending = false;
  std::optional<bool> nulls_first;
};

struct FrameBound {
  enum class Kind : uint8_t { UnboundedPreceding, Preceding, CurrentRow, Following, UnboundedFollowing };
  Kind kind = Kind::CurrentRow;
  ExprPtr offset;  ///< For Preceding and Following.
  size_t position = 0;
};

struct Frame {
  enum class Unit : uint8_t { Rows, Range, Groups };
  enum class Exclude : uint8_t { NoOthers, CurrentRow, Group, Ties };

  Unit unit = Unit::Range;
  FrameBound start;
  FrameBound end;
  Exclude exclude = Exclude::NoOthers;
  size_t position = 0;
};

struct Window {
  std::optional<Identifier> base;  ///< The w of `OVER w` and `OVER (w ...)`.
  bool bracketed = true;           ///< False for `OVER w`, which takes w's frame too.
  std::vector<Expr> partition_by;
  std::vector<SortKey> order_by;
  std::optional<Frame> frame;
  size_t position = 0;
};

}  // namespace freshet::ast
