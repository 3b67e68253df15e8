#pragma once

// The plan of MATCH_RECOGNIZE. Members and enumerators are stored by position: add at the end.

#include <optional>
#include <string>
#include <vector>

#include "plan/parts.h"

namespace freshet::plan {

/// A PATTERN clause. `A -> NOT D -> B` is the Sequence of A, a Gap that forbids D, and B.
struct Pattern {
  enum class Kind : uint8_t {
    Sequence,     ///< `parts` in turn. With none it is the empty pattern `()`.
    Variable,     ///< One row of `variable`.
    Alternation,  ///< One of `parts`; earlier ones are preferred.
    Permutation,  ///< `parts` in any order; orders are preferred lexicographically.
    Repetition,   ///< The one part, from `min` to `max` times. No path comes round a loop without taking a row.
    Exclusion,    ///< The one part, whose rows ALL ROWS PER MATCH does not show.
    Gap,          ///< As few rows as may be, of no variable and not shown, of which none of `forbidden` is true.
    Start,        ///< `^`
    End,          ///< `$`
  };

  Kind kind = Kind::Sequence;
  std::vector<Pattern> parts;
  uint32_t variable = 0;  ///< Variables are named by their places in Match::variables.
  uint32_t min = 0;
  std::optional<uint32_t> max;
  bool reluctant = false;
  std::vector<uint32_t> forbidden;

  void fields(auto& archive) { archive(kind, parts, variable, min, max, reluctant, forbidden); }
};

/// One value that DEFINE or MEASURES reads of a match. In their expressions, Column `i` is Match::slots[i], and is
/// nullable. The current row is the one under test in DEFINE, which counts as a row of the variable under test; the one
/// being shown with ALL ROWS PER MATCH; and otherwise the last.
///
/// Navigation applies to single columns: `PREV(A.x + A.y)` is the sum of two slots. `A.x` is `LAST(A.x)`, a bare `x` is
/// `LAST(x)`, and `CLASSIFIER(U)` is a Classifier whose `variables` are those of U.
struct Slot {
  enum class Kind : uint8_t {
    Column,       ///< `column` of the input in the row navigated to; NULL if there is no such row.
    Classifier,   ///< Text: the name of that row's variable; NULL in a gap and outside the match (so far, in DEFINE).
    Aggregate,    ///< `call` over the rows of `variables`.
    MatchNumber,  ///< A bigint that counts the partition's matches from 1.
    RowTime,      ///< MATCH_ROWTIME(), of the type of Match::time. Not in DEFINE.
  };

  Kind kind = Kind::Column;
  Type type;

  /// The rows to navigate or aggregate over: those of one variable, or of the members of a SUBSET, in ascending order.
  /// Empty for every row of the match, those in gaps too.
  std::vector<uint32_t> variables;
  bool final = false;  ///< Rows after the current one count too. Not in DEFINE.

  uint32_t column = 0;
  bool first = false;   ///< FIRST rather than LAST.
  uint32_t offset = 0;  ///< The second argument of FIRST or LAST.
  int32_t shift = 0;    ///< Then move this far in the partition: PREV is negative and NEXT positive.

  /// Where `call` names an input column, it means one of `arguments`. These are evaluated with each aggregated row as
  /// the current row, and read only slots of the kinds Column and Classifier with no navigation (`variables` empty, and
  /// the rest as by default), and MatchNumber.
  AggregateCall call;
  std::vector<Expr> arguments;

  bool operator==(const Slot&) const = default;
  void fields(auto& archive) { archive(kind, type, variables, final, column, first, offset, shift, call, arguments); }
};

/// MATCH_RECOGNIZE over append-only input. Gives the input columns in `passed` and then `measures`, and is append-only.
/// A plain SELECT gets each partition's matches in order.
struct Match {
  struct Variable {
    std::string name;               ///< As CLASSIFIER() gives it.
    std::optional<Expr> condition;  ///< A boolean over slots. None is always true.

    void fields(auto& archive) { archive(name, condition); }
  };

  enum class Rows : uint8_t {
    One,           ///< ONE ROW PER MATCH, empty matches too.
    AllShowEmpty,  ///< ALL ROWS PER MATCH. An empty match shows its starting row.
    AllOmitEmpty,
    AllWithUnmatched,  ///< Like AllShowEmpty, and a row that is in no match and starts none shows with NULL measures.
  };

  enum class Skip : uint8_t { PastLastRow, ToNextRow, ToFirst, ToLast };

  static constexpr uint32_t kMaxVariables = 1000;
  /// For what each attempt must remember: in DEFINE, the offset of LAST and the shift of a Classifier.
  static constexpr uint32_t kMaxRemembered = 1000;
  static constexpr int64_t kDefaultMaxAttempts = 10'000;
  static constexpr int64_t kDefaultMaxRows = 2'000'000;

  std::vector<uint32_t> partition;
  /// In a view this is empty, or starts with `time` ascending.
  std::vector<SortKey> order;
  /// A bigint input column, never NULL, that grows with arrival. It breaks ties in `order`; with none, the whole
  /// row does.
  std::optional<uint32_t> arrival;
  /// The first column of `order`, if that is an ascending timestamp of either kind. `within` and RowTime need it, and
  /// so does a view with an order. A NULL there, which only a plain SELECT may have, counts as infinity if NULLs sort
  /// last and otherwise as -infinity.
  std::optional<uint32_t> time;

  /// In a view, the input's frontier on `time`, which is read at the horizon. With no order it is optional and may be
  /// on any column: it only tells, by reaching infinity, that the input has ended.
  std::optional<Frontier> frontier;
  /// In a view with an order: an id that no relation and no other Match has. After each step the operator publishes
  /// under it, as both watermark and horizon, the input's horizon or the time of the first row of the earliest
  /// undecided match, whichever is less. So a Watermark leaf with this id is the frontier of `time` among `passed`, and
  /// of a measure that is just RowTime or an unshifted Column slot of `time`. The input's frontiers do not pass
  /// through.
  std::optional<RelationId> progress_id;

  std::vector<Variable> variables;  ///< Those that stand only after NOT too.
  Pattern pattern;
  /// A trailing `-> NOT D -> NOT E`, which is not part of `pattern`. Needs `within`. To these conditions, the rows
  /// between the match's last and the current one are in a gap.
  std::vector<uint32_t> absent;
  std::optional<int64_t> within;  ///< Microseconds, above 0.

  std::vector<Slot> slots;
  std::vector<Expr> measures;
  /// With Rows::One, only columns of `partition`. A column that is neither here nor in a slot is not buffered.
  std::vector<uint32_t> passed;
  Rows rows = Rows::One;

  Skip skip = Skip::PastLastRow;
  std::vector<uint32_t> skip_variables;  ///< Of ToFirst and ToLast: a variable or a subset, as in Slot.
  std::string skip_name;                 ///< Its name, for messages.

  /// For one key: the attempts that are evaluated apart, and the rows that undecided matches hold. Past either, the key
  /// is reported with SQLSTATE 54000, its undecided matches are given up, and it starts afresh with its next row.
  int64_t max_attempts = kDefaultMaxAttempts;
  int64_t max_rows = kDefaultMaxRows;

  void fields(auto& archive) {
    archive(partition, order, arrival, time, frontier, progress_id, variables, pattern, absent, within, slots, measures,
            passed, rows, skip, skip_variables, skip_name, max_attempts, max_rows);
  }
};

/// A pattern as a program for threads that run in order of preference. It starts at state 0.
struct Automaton {
  /// Bounded repetitions and PERMUTE are written out. `A{834}` takes 834 states. A PERMUTE may have 13 parts if all are
  /// single variables, and otherwise about 6.
  static constexpr size_t kMaxStates = 100'000;

  struct State {
    enum class Kind : uint8_t {
      Take,    ///< Takes a row of which `variable` is true, and goes to `next`.
      Skip,    ///< Takes a row of which none of `forbidden` is true, as part of a gap, and goes to `next`.
      Split,   ///< Goes to `next`, and with less preference to `other`.
      Start,   ///< Goes to `next` before the partition's first row.
      End,     ///< Goes to `next` after its last.
      Watch,   ///< The match ends here, and holds if none of `forbidden` is true of a row before the deadline.
      Accept,  ///< The match ends here.
    };

    Kind kind = Kind::Accept;
    uint32_t next = 0;
    uint32_t other = 0;
    uint32_t variable = 0;
    bool excluded = false;
    std::vector<uint32_t> forbidden;
  };

  /// Every cycle takes a row.
  std::vector<State> states;
};

/// Throws 54000 beyond kMaxStates, kMaxVariables or kMaxRemembered, or if PREV or NEXT reaches beyond `max_rows`. The
/// planner calls it to refuse such a pattern early.
Automaton compile_pattern(const Match& match);

/// The pattern as SQL would spell it, with its trailing NOTs and without the outer brackets.
std::string pattern_text(const Match& match);

/// For EXPLAIN: a line for each state, such as "2: take B, then 1". After 100 lines, one that counts the rest.
std::vector<std::string> automaton_text(const Match& match);

}  // namespace freshet::plan
