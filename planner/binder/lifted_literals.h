#pragma once

#include <string>
#include <vector>

#include "parser/ast_expr.h"
#include "planner/algebra/nodes.h"
#include "planner/statement.h"

namespace freshet::planner {

/// The literals that a plan reads as Parameters, so that it can be used again with others. A literal is lifted in all
/// its uses or in none, and the binder decides nothing by the value of a lifted one.
class LiftedLiterals {
 public:
  /// More would make kernels no more reusable, since long VALUES lists seldom repeat their shape.
  static constexpr size_t kMaxLifted = 200;

  void enable() { room_ = kMaxLifted; }
  void stop() { room_ = 0; }
  bool has_room() const { return room_ > 0 && !paused; }

  bool paused = false;  ///< While a subquery is bound that may be compared with another.

  /// `type` is the literal's own: Unknown for a string.
  Expr lift(const ast::Literal& literal, Type type);

  /// Whether `expr` is a lifted literal that still has its own type.
  bool is_as_written(const Expr& expr) const;

  /// The same literal, read as a `type`. Throws if its text is none.
  Expr read_as(const Expr& lifted, Type type);

  /// The parameters that are left in the finished plan, which is renumbered to match.
  std::vector<planned::Parameter> collect(Node& root) const;

 private:
  struct Entry {
    planned::Parameter parameter;
    std::string_view text;  // In the syntax tree.
    bool as_written = true;
  };

  Expr add(Entry entry);

  size_t room_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace freshet::planner
