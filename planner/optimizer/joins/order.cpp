// Greedy operator ordering: of the pairs of trees that a condition links, join the one with the smallest result, until
// one tree is left. Small results also suit a view, which stores them and pays for a change by the rows it matches.

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "planner/optimizer/conditions/comparison.h"
#include "planner/optimizer/conditions/terms.h"
#include "planner/optimizer/joins/estimates.h"
#include "planner/optimizer/joins/graph.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// An equality with a key finds one of a relation's rows, and one with other columns about this many.
constexpr double kRowsForValue = 10;
constexpr double kMostRows = 1e100;

class JoinOrder {
 public:
  JoinOrder(JoinGraph& graph, const std::vector<double>& sizes) : graph_(graph), tree_of_(sizes.size()) {
    for (Expr& term : graph.terms) links_.push_back(link_of(std::move(term)));
    std::iota(tree_of_.begin(), tree_of_.end(), 0);
    for (size_t i = 0; i < sizes.size(); ++i) {
      for (uint32_t column = 0; column < graph.inputs[i].schema.size(); ++column) places_.push_back(column);
      trees_.push_back({std::move(graph.inputs[i]), sizes[i], {i}});
    }
  }

  /// Puts the joined inputs in `result`, and estimates its rows.
  double build(Node& result) {
    for (size_t left = trees_.size(); left > 1; --left) join_pair(best_pair());
    Tree& whole = trees_[tree_of_[0]];
    result = graph_.finish(std::move(whole.rows), places_);
    return whole.size;
  }

 private:
  struct Tree {
    Node rows;
    double size = 0;
    std::vector<size_t> inputs;  // Empty once it has become part of another.
  };

  struct Link {
    Expr term;
    std::vector<size_t> inputs;
    bool guarded = false;
    bool is_equality = false;
    double share = 1;
    std::vector<size_t> keyed_inputs;  // Those of which it finds one row.
  };

  struct Pair {
    size_t one = 0;
    size_t other = 0;
    bool has_equality = false;
    double size = 0;

    auto rank() const { return std::tuple(!has_equality, size, one, other); }
  };

  Link link_of(Expr term) const {
    Link link{.inputs = graph_.inputs_read(term), .guarded = needs_guard(term), .share = selectivity(term)};
    const std::optional<Comparison> test = as_comparison(term);
    if (is_volatile(term)) {
      link.inputs.resize(graph_.inputs.size());
      std::iota(link.inputs.begin(), link.inputs.end(), 0);
    } else if (test && test->is_equality() && link.inputs.size() > 1) {
      link.is_equality =
          graph_.inputs_read(*test->left).size() + graph_.inputs_read(*test->right).size() == link.inputs.size() &&
          reads_columns(*test->left) && reads_columns(*test->right);
      for (const Expr* side : {test->left, test->right}) {
        if (is_key(*side)) link.keyed_inputs.push_back(graph_.input_of(side->index));
      }
      link.share = (link.keyed_inputs.empty() ? kRowsForValue : 1) / kAssumedRows;
    }
    link.term = std::move(term);
    return link;
  }

  bool is_key(const Expr& side) const {
    if (side.kind != Expr::Kind::Column) return false;
    const size_t input = graph_.input_of(side.index);
    const std::vector<uint32_t> key = {static_cast<uint32_t>(side.index - graph_.first_column(input))};
    return std::ranges::count(graph_.inputs[input].properties.keys, key) > 0;
  }

  /// The two trees that the link's inputs are in, if they are in two.
  std::optional<std::pair<size_t, size_t>> trees_linked(const Link& link) const {
    if (link.inputs.empty()) return std::nullopt;
    const size_t one = tree_of_[link.inputs[0]];
    size_t other = one;
    for (const size_t input : link.inputs) {
      if (tree_of_[input] == one) continue;
      if (other != one && other != tree_of_[input]) return std::nullopt;
      other = tree_of_[input];
    }
    if (one == other) return std::nullopt;
    return std::pair(std::min(one, other), std::max(one, other));
  }

  Pair product_of(size_t one, size_t other) const {
    return {one, other, false, std::min(trees_[one].size * trees_[other].size, kMostRows)};
  }

  Pair best_pair() const {
    std::map<std::pair<size_t, size_t>, Pair> pairs;
    for (const Link& link : links_) {
      const auto trees = trees_linked(link);
      if (!trees) continue;
      Pair& pair = pairs.try_emplace(*trees, product_of(trees->first, trees->second)).first->second;
      pair.has_equality |= link.is_equality;
      pair.size = std::max(pair.size * link.share, 1.0);
    }
    if (!pairs.empty())
      return std::ranges::min_element(pairs, {}, [](const auto& entry) { return entry.second.rank(); })->second;

    // A cross product cannot be avoided. One of trees that a term reads together brings that term nearer.
    std::vector<size_t> candidates = tree_of_;
    const auto wide = std::ranges::find_if(links_, [&](const Link& link) { return trees_of(link.inputs).size() > 1; });
    if (wide != links_.end()) candidates = wide->inputs;
    candidates = trees_of(candidates);
    std::ranges::sort(candidates, {}, [&](size_t tree) { return std::pair(trees_[tree].size, tree); });
    return product_of(std::min(candidates[0], candidates[1]), std::max(candidates[0], candidates[1]));
  }

  std::vector<size_t> trees_of(std::vector<size_t> inputs) const {
    for (size_t& input : inputs) input = tree_of_[input];
    std::ranges::sort(inputs);
    inputs.erase(std::unique(inputs.begin(), inputs.end()), inputs.end());
    return inputs;
  }

  /// Takes the links that the pair's join can test. One that needs a guard waits for those before it.
  std::vector<Link> take_links(const Pair& pair) {
    std::vector<Link> taken;
    const auto is_in_pair = [&](size_t input) { return tree_of_[input] == pair.one || tree_of_[input] == pair.other; };
    for (Link& link : std::exchange(links_, {})) {
      const bool waits = link.guarded && !links_.empty() && !(link.is_equality && trees_linked(link));
      (!waits && std::ranges::all_of(link.inputs, is_in_pair) ? taken : links_).push_back(std::move(link));
    }
    return taken;
  }

  /// A side that is found by its key is likely to be the smaller, since the other may refer to each row many times.
  double build_cost(size_t tree, const std::vector<Link>& links) const {
    const bool is_referred_to = std::ranges::any_of(links, [&](const Link& link) {
      return trees_[tree].inputs.size() == 1 && std::ranges::count(link.keyed_inputs, tree) > 0;
    });
    return trees_[tree].size / (is_referred_to ? kRowsForValue : 1);
  }

  /// The right input is the one that a plain SELECT holds in memory. The result takes the place of `pair.one`.
  void join_pair(const Pair& pair) {
    std::vector<Link> links = take_links(pair);
    const bool exchange = build_cost(pair.one, links) < build_cost(pair.other, links);
    Tree left = std::exchange(trees_[exchange ? pair.other : pair.one], {});
    Tree right = std::exchange(trees_[exchange ? pair.one : pair.other], {});
    for (const size_t input : right.inputs) {
      for (size_t column = graph_.first_column(input); column < graph_.end_column(input); ++column) {
        places_[column] += static_cast<uint32_t>(left.rows.schema.size());
      }
      left.inputs.push_back(input);
    }
    for (const size_t input : left.inputs) tree_of_[input] = pair.one;
    std::vector<Expr> terms;
    for (Link& link : links) {
      for_each_column(link.term, [&](Expr& column) { column.index = places_[column.index]; });
      terms.push_back(std::move(link.term));
    }
    trees_[pair.one] = {
        join(plan::Join::Kind::Inner, std::move(left.rows), std::move(right.rows), conjunction(std::move(terms))),
        pair.size, std::move(left.inputs)};
  }

  JoinGraph& graph_;
  std::vector<Tree> trees_;       // Each at the number of its first input.
  std::vector<size_t> tree_of_;   // For each input.
  std::vector<uint32_t> places_;  // For each column of the graph, within its tree.
  std::vector<Link> links_;       // Those that no join tests yet.
};

/// Orders the joins in `node`, and estimates its rows.
double order_within(Node& node, std::map<uint32_t, double>& shared_sizes) {
  std::vector<double> sizes;
  if (is_inner_join(node)) {
    JoinGraph graph(node);
    for (Node& input : graph.inputs) sizes.push_back(order_within(input, shared_sizes));
    return JoinOrder(graph, sizes).build(node);
  }
  for (Node& input : node.inputs) {
    sizes.push_back(order_within(input, shared_sizes));
    if (const auto* op = as<plan::With>(node)) shared_sizes.try_emplace(op->id, sizes[0]);
  }
  const auto* op = as<plan::Reference>(node);
  return op != nullptr && shared_sizes.contains(op->id) ? shared_sizes[op->id] : estimate_rows(node, sizes);
}

}  // namespace

void order_joins(Node& root) {
  std::map<uint32_t, double> shared_sizes;
  order_within(root, shared_sizes);
}

}  // namespace freshet::planner
