#include "planner/optimizer/conditions/terms.h"

#include <algorithm>
#include <unordered_set>

#include "common/ordering.h"
#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/fold.h"

namespace freshet::planner {
namespace {

using enum Expr::Kind;

/// Neither of these heeds `nullable`, which goes stale as expressions move.
struct ExprHash {
  size_t operator()(const Expr& expr) const {
    uint64_t hash = hash_word(static_cast<uint64_t>(expr.kind), expr.index);
    if (expr.kind == Call) hash = hash_bytes(hash, expr.function->name);
    if (expr.kind == Constant && !expr.value.is_null()) {
      hash = with_layout(expr.type.layout(), [&]<class T>() { return hash_value(hash, expr.value.as<T>()); });
    }
    for (const Expr& argument : expr.arguments) hash = hash_word(hash, (*this)(argument));
    return hash;
  }
};
struct ExprEquality {
  bool operator()(const Expr& a, const Expr& b) const { return same_value(a, b); }
};
using ExprSet = std::unordered_set<Expr, ExprHash, ExprEquality>;

Expr disjunction(std::vector<Expr> arms) {
  return arms.size() == 1 ? std::move(arms[0]) : compound(Or, TypeId::Bool, std::move(arms));
}

void add_arms(Expr condition, std::vector<Expr>& arms) {
  if (condition.kind != Or) return arms.push_back(std::move(condition));
  for (Expr& arm : condition.arguments) add_arms(std::move(arm), arms);
}

/// (a AND b) OR (a AND c) gives a, and b OR c.
void add_disjunction(Expr condition, std::vector<Expr>& terms) {
  std::vector<Expr> arms;
  add_arms(std::move(condition), arms);
  std::vector<Expr> common = conjuncts(arms[0]);
  std::erase_if(common, needs_guard);
  for (size_t i = 1; i < arms.size() && !common.empty(); ++i) {
    const std::vector<Expr> parts = conjuncts(arms[i]);
    const ExprSet present(parts.begin(), parts.end());
    std::erase_if(common, [&](const Expr& term) { return !present.contains(term); });
  }
  if (common.empty()) return terms.push_back(disjunction(std::move(arms)));

  const ExprSet taken(common.begin(), common.end());
  for (Expr& term : common) add_terms(std::move(term), terms);
  for (Expr& arm : arms) {
    std::vector<Expr> rest = conjuncts(std::move(arm));
    std::erase_if(rest, [&](const Expr& term) { return taken.contains(term); });
    if (rest.empty()) return;
    arm = conjunction(std::move(rest));
  }
  terms.push_back(disjunction(std::move(arms)));
}

/// BETWEEN and IS NOT DISTINCT FROM hide their comparisons under a Let. Repeating a small value lays them open.
bool open_let(Expr& let) {
  constexpr size_t kMaxValueSize = 32;
  constexpr size_t kMaxUses = 4;
  size_t uses = 0;
  plan::walk(let.arguments[1], [&](const Expr& part) { uses += part.kind == Local ? 1 : 0; });
  if (uses > kMaxUses || size_of(let.arguments[0]) > kMaxValueSize || is_volatile(let.arguments[0])) return false;
  if (depth_of(let) + kMaxValueSize > kMaxExpressionDepth) return false;
  inline_let(let);
  return true;
}

void add_negation(Expr operand, std::vector<Expr>& terms) {
  if (is_call(operand, "not")) return add_terms(std::move(operand.arguments[0]), terms);
  if (operand.kind == Let && open_let(operand)) return add_negation(std::move(operand), terms);
  if (operand.kind == Or) {
    for (Expr& arm : operand.arguments) add_negation(std::move(arm), terms);
  } else {
    terms.push_back(invert_comparison(operand) ? std::move(operand) : negate(std::move(operand)));
  }
}

bool fails_only_by_overflow(const Expr& call) {
  const std::string_view name = call.function->name;
  if (name == "+" || name == "-" || name == "*" || name == "abs" || name.starts_with("$window_")) {
    return call.type.layout() != Layout::Composite;
  }
  if (name == "$cast") return is_timestamp(call.type.id) && !is_string(call.arguments[0].type.id);
  // These fail for a bad divisor or pattern, whatever the row.
  const bool checks_right = name == "/" || name == "%" || name.starts_with('~') || name.starts_with("!~");
  return checks_right && std::none_of(call.arguments.begin() + 1, call.arguments.end(), reads_columns);
}

struct Risk {
  bool reads_columns = false;
  bool fails = false;
};

/// A call of constants fails for every row or for none, unless it is in a `branch` that only some rows take.
Risk risk_of(const Expr& expr, bool branch) {
  Risk risk{.reads_columns = expr.kind == Column || expr.kind == Local};
  for (const Expr& argument : expr.kind == Try ? expr.arguments[0].arguments : expr.arguments) {
    const Risk below = risk_of(argument, branch || expr.kind == Case || expr.kind == Coalesce);
    risk.reads_columns |= below.reads_columns;
    risk.fails |= below.fails;
  }
  if (expr.kind == Call && expr.function->can_fail) {
    risk.fails |= risk.reads_columns ? !fails_only_by_overflow(expr) : branch;
  }
  return risk;
}

}  // namespace

void add_terms(Expr condition, std::vector<Expr>& terms) {
  std::vector<Expr>& arguments = condition.arguments;
  if (condition.kind == And) {
    for (Expr& term : arguments) add_terms(std::move(term), terms);
  } else if (condition.kind == Or) {
    add_disjunction(std::move(condition), terms);
  } else if (is_call(condition, "not")) {
    add_negation(std::move(arguments[0]), terms);
  } else if (condition.kind == Coalesce && arguments.size() == 2 && arguments[1] == boolean(false)) {
    add_terms(std::move(arguments[0]), terms);
  } else if (condition.kind == Let && open_let(condition)) {
    add_terms(std::move(condition), terms);
  } else if (condition != boolean(true)) {
    terms.push_back(std::move(condition));
  }
}

std::vector<Expr> terms_of(Expr condition) {
  std::vector<Expr> terms;
  add_terms(std::move(condition), terms);
  return terms;
}

void remove_repeats(std::vector<Expr>& terms) {
  if (terms.size() < 2) return;
  ExprSet seen;
  std::vector<Expr> kept;
  for (Expr& term : terms) {
    if (is_volatile(term) || seen.insert(term).second) kept.push_back(std::move(term));
  }
  terms = std::move(kept);
}

bool is_never_true(const Expr& term) { return term.kind == Constant && term != boolean(true); }
bool needs_guard(const Expr& expr) { return risk_of(expr, false).fails || is_volatile(expr); }

std::vector<uint32_t> columns_read(const Expr& expr) {
  std::vector<uint32_t> columns;
  for_each_column(expr, [&](const Expr& column) { columns.push_back(column.index); });
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

bool reads_within(const Expr& expr, size_t first, size_t end) {
  if (expr.kind == Column) return expr.index >= first && expr.index < end;
  return std::ranges::all_of(expr.arguments, [&](const Expr& part) { return reads_within(part, first, end); });
}

Expr shifted_down(Expr expr, size_t distance) {
  for_each_column(expr, [&](Expr& column) { column.index -= static_cast<uint32_t>(distance); });
  return expr;
}

std::optional<Expr> implied_within(const Expr& term, size_t first, size_t end) {
  if (term.kind != Or) return std::nullopt;
  std::vector<Expr> arms;
  for (const Expr& arm : term.arguments) {
    std::vector<Expr> parts = conjuncts(arm);
    std::erase_if(parts, [&](const Expr& part) {
      return !reads_within(part, first, end) || !reads_columns(part) || needs_guard(part);
    });
    if (parts.empty()) return std::nullopt;
    arms.push_back(conjunction(std::move(parts)));
  }
  return disjunction(std::move(arms));
}

}  // namespace freshet::planner
