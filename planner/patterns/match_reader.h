#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "planner/expressions/expression_binder.h"

namespace freshet::planner {

class PatternVariables;

/// Binds the expressions of DEFINE and MEASURES. Whatever they read of a match becomes a slot, and their columns are
/// places in the list of slots.
class MatchReader {
 public:
  /// Attempts are compared by their slots, and keep as many rows as an offset reaches.
  static constexpr size_t kMaxSlots = 2'000;
  static constexpr uint32_t kMaxOffset = 10'000;

  /// Adds to the `slots` of `match`, whose `rows` and `time` must be set.
  MatchReader(Context& context, const Scope& input, const PatternVariables& variables, plan::Match& match)
      : context_(context), input_(input), variables_(variables), match_(match) {}

  Expr bind_condition(const ast::Expr& syntax);
  Expr bind_measure(const ast::Expr& syntax);

  /// For ExpressionBinder. None if `syntax` means here what it means anywhere.
  std::optional<Expr> bind(const ast::Expr& syntax);

 private:
  /// The navigation or aggregate whose argument is being bound.
  struct Enclosing {
    std::string function;
    bool is_aggregate = false;
    plan::Slot route;                     ///< How its columns find their row.
    std::optional<std::string> variable;  ///< That all its columns name. Empty if they name none.
  };

  ExpressionBinder binder();
  std::optional<Expr> bind_call(const ast::Call& node, const ast::Expr& syntax);
  Expr bind_column(const ast::ColumnRef& node, size_t position);
  Expr bind_classifier(const ast::Expr& syntax);
  Expr bind_row_time(size_t position);
  Expr bind_navigation(const ast::Expr& syntax);
  Expr bind_aggregate(const ast::Call& node, const ast::Expr& syntax);

  void enter(const ast::Expr& call, bool is_aggregate);
  void add_to_route(const ast::Expr& navigation);
  bool reads_final(const ast::Expr& call) const;

  /// Notes that a row of `variable`, or with an empty name of the whole match, is read. Gives the way to that row.
  plan::Slot route_to(const ast::Identifier& variable);
  Expr add_slot(plan::Slot slot, size_t position);

  Context& context_;
  const Scope& input_;
  const PatternVariables& variables_;
  plan::Match& match_;
  const Scope no_columns_;
  bool in_define_ = false;
  std::optional<Enclosing> enclosing_;
};

/// For an expression that no MatchReader has taken.
void refuse_running_or_final(const ast::Expr& syntax);

}  // namespace freshet::planner
