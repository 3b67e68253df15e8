#pragma once

#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "planner/binder/context.h"

namespace freshet::planner {

class ExpressionBinder;
struct Scope;

/// The way out of a subquery, for as long as it is being bound. It collects the subquery's arguments.
class Enclosure {
 public:
  /// `outer` binds the expressions beside which the subquery stands.
  explicit Enclosure(ExpressionBinder& outer);
  Enclosure(const Enclosure&) = delete;
  Enclosure& operator=(const Enclosure&) = delete;
  ~Enclosure();

  /// How many queries out the column `names`, or with `is_range` the FROM item, is found. 0 if nowhere.
  size_t distance_to(std::span<const std::string> names, bool is_range = false) const;

  /// The nearest scope outside for which `matches` is true, or null.
  const Scope* find_scope(const std::function<bool(const Scope&)>& matches) const;

  /// Binds `syntax` in the query that is `distance` out, as a value of this one.
  Expr bind_outside(const ast::Expr& syntax, size_t distance);

  /// The columns of `t.*` there, with their names.
  std::vector<std::pair<Expr, std::string>> expand_outside(const ast::Star& star, size_t position, size_t distance);

  /// An outer value of the subquery that `origin` encloses, for use in this one, which lies in that.
  Expr pass_in(const Expr& value, const Enclosure* origin);

  std::vector<Expr> take_arguments() { return std::move(arguments_); }

  /// What stands before an item of FROM is hidden from it, but for its LATERAL parts.
  bool hidden = false;

 private:
  ExpressionBinder& outer_;
  Enclosure* parent_;
  std::vector<Expr> arguments_;
};

/// Gives a variable another value until the end of a block.
template <class T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value) : variable_(variable), old_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = old_; }

 private:
  T& variable_;
  T old_;
};

}  // namespace freshet::planner
