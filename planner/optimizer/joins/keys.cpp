#include <algorithm>

#include "planner/algebra/shapes.h"
#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/conditions/shifts.h"
#include "planner/optimizer/conditions/terms.h"
#include "planner/optimizer/joins/bands.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

using plan::Join;

/// More would narrow a search no further.
constexpr size_t kMaxKeys = 64;
constexpr size_t kMaxRanges = 4;

/// One input of a join, and the values that are computed from its rows to be compared.
class Side {
 public:
  Side(Node& input, size_t first) : input_(input), first_(first), columns_(columns_of(input.schema)) {}

  size_t width() const { return input_.schema.size(); }
  size_t added() const { return columns_.size() - width(); }
  bool gives(const Expr& value) const { return reads_columns(value) && reads_within(value, first_, first_ + width()); }
  bool has_one_row() const { return std::ranges::count(input_.properties.keys, std::vector<uint32_t>()) > 0; }

  /// `value` is over the join's columns.
  uint32_t column_for(Expr value) {
    value = shifted_down(std::move(value), first_);
    if (value.kind == Expr::Kind::Column) return value.index;
    size_t column = width();
    while (column < columns_.size() && !same_value(columns_[column], value)) ++column;
    if (column == columns_.size()) columns_.push_back(std::move(value));
    return static_cast<uint32_t>(column);
  }

  /// NULL in the rows that one of the `earlier` terms on this side refuses.
  Expr guarded(Expr value, const std::vector<Expr>& earlier) const {
    std::vector<Expr> guards;
    std::ranges::copy_if(earlier, std::back_inserter(guards),
                         [&](const Expr& e) { return gives(e) && !is_volatile(e); });
    for (; needs_guard(value) && !guards.empty(); guards.pop_back()) {
      value = only_if(std::move(guards.back()), std::move(value));
    }
    return value;
  }

  void finish() {
    if (added() > 0) input_ = project(std::move(input_), std::move(columns_));
  }

 private:
  Node& input_;
  size_t first_;
  std::vector<Expr> columns_;
};

/// A comparison of a left value with a right one, both of one layout.
struct Match {
  Comparison comparison;
  Expr left;
  Expr right;
};

class KeyFinder {
 public:
  explicit KeyFinder(Node& node)
      : node_(node), op_(*as<Join>(node)), left_(node.inputs[0], 0), right_(node.inputs[1], left_.width()) {}

  void run() {
    terms_ = conjuncts(*std::exchange(op_.condition, std::nullopt));
    std::ranges::for_each(terms_, separate_times);
    take_terms([&](const Expr& term) { return !needs_guard(term) && (take_key(term) || take_range(term)); });
    // Rather than compare all pairs, risk what PostgreSQL's hash join would.
    take_terms([&](const Expr& term) { return op_.keys.empty() && take_guarded_key(term); });
    add_ranges();
    finish();
  }

 private:
  void take_terms(const auto& take) {
    for (Expr& term : std::exchange(terms_, {})) {
      if (!take(term)) terms_.push_back(std::move(term));
    }
  }

  std::optional<Match> match_of(const Expr& term) const {
    std::optional<Comparison> test = as_comparison(term);
    if (test && !left_.gives(*test->left)) test = test->mirrored();
    if (!test || !left_.gives(*test->left) || !right_.gives(*test->right)) return std::nullopt;
    Match match{{test->kind, nullptr, nullptr}, *test->left, *test->right};
    if (match.left.type.layout() != match.right.type.layout()) {
      const TypeId wider = (match.left.type.width() > match.right.type.width() ? match.left : match.right).type.id;
      match.left = convert(std::move(match.left), wider);
      match.right = convert(std::move(match.right), wider);
    }
    return match;
  }

  void add_key(Match match) {
    op_.keys.push_back({left_.column_for(std::move(match.left)), right_.column_for(std::move(match.right)),
                        match.comparison.kind == Comparison::Kind::NotDistinct});
  }

  bool take_key(const Expr& term) {
    std::optional<Match> match = match_of(term);
    if (!match || !match->comparison.is_equality() || op_.keys.size() == kMaxKeys) return false;
    add_key(std::move(*match));
    return true;
  }

  bool take_guarded_key(const Expr& term) {
    std::optional<Match> match = match_of(term);
    if (!match || match->comparison.kind != Comparison::Kind::Equal || is_volatile(term)) return false;
    if (left_.has_one_row() || right_.has_one_row() || terms_.size() > kMaxKeys) return false;
    add_key({match->comparison, left_.guarded(match->left, terms_), right_.guarded(match->right, terms_)});
    return true;
  }

  bool take_range(const Expr& term) {
    std::optional<Match> match = match_of(term);
    if (!match || match->comparison.is_equality() || ranges_.size() == kMaxRanges) return false;
    ranges_.push_back(std::move(*match));
    return true;
  }

  /// Only the first range's columns are searched, so one that has an opposite comes first.
  void add_ranges() {
    for (size_t i = 0; i < ranges_.size(); ++i) {
      const auto closes = [&](const Match& other) { return close_band(ranges_[i], other); };
      if (!std::ranges::any_of(std::vector(ranges_), closes)) continue;
      std::swap(ranges_[0], ranges_[i]);
      break;
    }
    for (Match& range : ranges_) {
      op_.ranges.push_back({left_.column_for(std::move(range.left)), right_.column_for(std::move(range.right)),
                            range.comparison.left_is_less(), !range.comparison.is_strict()});
    }
  }

  /// Whether `other` bounds a value of `range` from the opposite side. Adds the ranges that follow from it.
  bool close_band(Match range, const Match& other) {
    const bool left_is_less = other.comparison.left_is_less();
    if (range.comparison.left_is_less() == left_is_less) return false;
    const Comparison implied{left_is_less ? Comparison::Kind::LessOrEqual : Comparison::Kind::GreaterOrEqual};
    const size_t count = ranges_.size();
    if (std::optional<Expr> limit = carry_limit(range.left, other.left, other.right, left_is_less)) {
      ranges_.push_back({implied, range.left, std::move(*limit)});
    }
    if (std::optional<Expr> limit = carry_limit(range.right, other.right, other.left, !left_is_less)) {
      ranges_.push_back({implied, std::move(*limit), range.right});
    }
    return ranges_.size() > count || same_value(range.left, other.left) || same_value(range.right, other.right);
  }

  /// Adds the computed values to the inputs, and takes them out of the result.
  void finish() {
    const size_t width = left_.width();
    const size_t gap = left_.added();
    const bool widens = gap + right_.added() > 0;
    const auto moved = [&](size_t column) { return static_cast<uint32_t>(column < width ? column : column + gap); };
    if (!terms_.empty()) op_.condition = conjunction(std::move(terms_));
    if (!widens) return;
    for_each_input_column(node_, [&](uint32_t& column) { column = moved(column); });
    left_.finish();
    right_.finish();
    const size_t count = std::exchange(node_.schema, schema_of(node_)).size();
    std::vector<Expr> columns;
    for (size_t i = 0; i < count; ++i) columns.push_back(column_of(node_.schema, moved(i)));
    node_ = project(std::move(node_), std::move(columns));
  }

  Node& node_;
  Join& op_;
  Side left_;
  Side right_;
  std::vector<Expr> terms_;  // Those that stay in the condition.
  std::vector<Match> ranges_;
};

}  // namespace

void find_join_keys(Node& root) {
  bottom_up(root, [](Node& node) {
    if (const auto* op = as<Join>(node); op != nullptr && op->condition) KeyFinder(node).run();
  });
}

void dissolve_join_keys(Node& root) {
  bottom_up(root, [](Node& node) {
    auto* op = as<Join>(node);
    if (op == nullptr || op->keys.empty()) return;
    std::vector<Expr> terms;
    for (const Join::Key& key : std::exchange(op->keys, {})) {
      const Expr left = column_of(node.inputs[0].schema, key.left);
      const Expr right = Expr::column(node.inputs[0].schema.size() + key.right, node.inputs[1].schema[key.right]);
      terms.push_back(key.nulls_equal ? not_distinct(left, right) : call("=", {left, right}));
    }
    if (op->condition) terms.push_back(std::move(*op->condition));
    op->condition = conjunction(std::move(terms));
  });
}

}  // namespace freshet::planner
