#pragma once

#include <cstdint>
#include <vector>

#include "common/value.h"
#include "functions/function.h"

namespace freshet {

/// Never reused within a data folder.
using RelationId = uint32_t;

}  // namespace freshet

namespace freshet::plan {

/// A registry entry, which is stored by its signature.
template <class Entry>
struct Builtin {
  const Entry* entry = nullptr;

  const Entry* operator->() const { return entry; }
  bool operator==(const Builtin&) const = default;
  void save(Writer& writer) const;
  void load(Reader& reader);
};

/// A typed expression over one input row. All coercions are explicit calls.
struct Expr {
  /// The numbers are stored in data folders: add at the end.
  enum class Kind : uint8_t {
    Column,     ///< Column `index` of the input.
    Constant,   ///< `value`.
    Parameter,  ///< Value `index` of those given with the statement. Never in a view.
    Watermark,  ///< How far event time has come in the relation `index`. Only in a frontier.
    Call,       ///< `function` of `arguments`.
    And,        ///< Any number of arguments, in three-valued logic, from the left until the result is known.
    Or,         ///< Likewise.
    IsNull,     ///< One argument.
    Case,       ///< Condition, result, ..., and last the ELSE result, which is always there.
    Coalesce,   ///< The first argument that is not NULL; the rest are not evaluated.
    Try,        ///< NULL if the one argument, a Call, itself fails. Failures of that call's arguments pass through.
    Let,        ///< Evaluates the first argument once, then gives the second, in which Local names the first.
    Local,      ///< The value of an enclosing Let; `index` 0 is the innermost one whose second argument this is in.
    Outer,      ///< A column of an enclosing query. This and the next are the binder's, and never reach the optimiser.
    Subquery,
  };

  Kind kind = Kind::Constant;
  Type type;
  bool nullable = true;  ///< False is a promise: kernels then keep no NULL flag.
  uint32_t index = 0;
  Value value;
  Builtin<ScalarFunction> function;
  std::vector<Expr> arguments;

  static Expr column(uint32_t index, const Field& field);
  static Expr constant(Value value);
  static Expr call(const ScalarFunction& function, std::vector<Expr> arguments);

  bool operator==(const Expr&) const = default;
  void fields(auto& archive) { archive(kind, type, nullable, index, value, function, arguments); }
};

/// Calls `visit` on `expr` and on everything below it, parents first. `E` is Expr or const Expr.
template <class E, class Visit>
void walk(E& expr, const Visit& visit) {
  visit(expr);
  for (E& argument : expr.arguments) walk(argument, visit);
}

}  // namespace freshet::plan
