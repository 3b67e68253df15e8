#include <algorithm>
#include <map>

#include "planner/optimizer/properties/keys.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

using plan::Join;

/// A flag for each output column of a node.
using Columns = std::vector<bool>;

/// For each column of a node, its position once those that are not `kept` have gone.
std::vector<uint32_t> positions(const Columns& kept) {
  std::vector<uint32_t> result;
  uint32_t next = 0;
  for (const bool keep : kept) result.push_back(keep ? next++ : next);
  return result;
}

template <class T>
void keep_only(std::vector<T>& items, const Columns& kept, size_t first_flag = 0) {
  std::vector<T> result;
  for (size_t i = 0; i < items.size(); ++i) {
    if (kept[first_flag + i]) result.push_back(std::move(items[i]));
  }
  items = std::move(result);
}

Columns part_of(const Columns& flags, size_t first, size_t end) {
  return {flags.begin() + static_cast<ptrdiff_t>(first), flags.begin() + static_cast<ptrdiff_t>(end)};
}

Columns concatenated(Columns first, const Columns& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// Whether the operator gives each row of its first input once, and adds no column that is `needed`.
bool adds_nothing(const Node& node, const Columns& needed) {
  const auto* op = as<Join>(node);
  if (op == nullptr && as<plan::Window>(node) == nullptr) return false;
  if (std::ranges::count(part_of(needed, node.inputs[0].schema.size(), needed.size()), true) > 0) return false;
  return op == nullptr || op->kind == Join::Kind::Mark ||
         (op->kind == Join::Kind::Left && matches_at_most_one(node, 1));
}

/// Projects the `wanted` columns from a node that was left with those `kept`.
void narrow(Node& node, const Columns& kept, Columns wanted) {
  keep_only(wanted, kept);
  std::vector<Expr> columns = columns_of(node.schema);
  keep_only(columns, wanted);
  node = project(std::move(node), std::move(columns));
}

void visit_pairs(auto& pairs, const auto& visit_left, const auto& visit_right) {
  for (auto& pair : pairs) {
    visit_left(pair.left);
    visit_right(pair.right);
  }
}

/// Each slot keeps a column buffered, or an aggregate running.
void drop_unread_slots(plan::Match& op, Node& node) {
  for (;;) {
    Columns read(op.slots.size());
    const auto for_each_read = [&](const auto& visit) {
      for_each_expression(node, [&](Expr& expr) { for_each_column(expr, visit); });
    };
    for_each_read([&](const Expr& slot) { read[slot.index] = true; });
    if (std::ranges::count(read, false) == 0) return;
    keep_only(op.slots, read);
    const std::vector<uint32_t> moved = positions(read);
    for_each_read([&](Expr& slot) { slot.index = moved[slot.index]; });
  }
}

class Pruner {
 public:
  explicit Pruner(Lifetime lifetime) : lifetime_(lifetime) {}

  void run(Node& root) {
    prune(root, Columns(root.schema.size(), true));
    std::map<uint32_t, std::vector<uint32_t>> moved;
    for (const auto& [id, kept] : shared_) moved[id] = positions(kept);
    bottom_up(root, [&](Node& node) {
      if (auto* reader = as<plan::Reference>(node)) {
        for (uint32_t& column : reader->columns) column = moved.at(reader->id)[column];
      }
    });
  }

 private:
  /// Gives the columns that are left, in their old order: those `needed`, and any that the operator cannot drop.
  Columns prune(Node& node, Columns needed) {
    const size_t width = needed.size();
    while (adds_nothing(node, needed)) {
      replace_with_input(node);
      needed.resize(node.schema.size());
    }
    Columns kept = std::visit([&](auto& op) { return prune(op, node, std::move(needed)); }, node.op);
    keep_only(node.schema, kept);
    node.properties = {};
    kept.resize(width);
    return kept;
  }

  /// For an input that is stored, and should not carry what only a filter read.
  Columns prune_exactly(Node& node, Columns needed) {
    const Columns kept = prune(node, needed);
    if (kept != needed) narrow(node, kept, needed);
    return needed;
  }

  /// Prunes the only input to `needed` and what the operator itself reads. Gives the input's columns that are left.
  Columns prune_input(Node& node, Columns needed, bool stored) {
    needed.resize(node.inputs[0].schema.size());
    for_each_input_column(node, [&](uint32_t column) { needed[column] = true; });
    Columns kept = stored ? prune_exactly(node.inputs[0], std::move(needed)) : prune(node.inputs[0], std::move(needed));
    const std::vector<uint32_t> moved = positions(kept);
    for_each_input_column(node, [&](uint32_t& column) { column = moved[column]; });
    return kept;
  }

  static Columns prune(plan::Scan& op, Node& /*node*/, Columns needed) {
    keep_only(op.columns, needed);
    return needed;
  }

  static Columns prune(plan::Values& op, Node& /*node*/, Columns needed) {
    if (std::ranges::count(needed, false) == 0) return needed;
    for (std::vector<Expr>& row : op.rows) keep_only(row, needed);
    return needed;
  }

  Columns prune(plan::Project& op, Node& node, Columns needed) {
    keep_only(op.columns, needed);
    prune_input(node, {}, false);
    return needed;
  }

  Columns prune(plan::Aggregate& op, Node& node, Columns needed) {
    std::fill_n(needed.begin(), op.key_count, true);
    keep_only(op.calls, needed, op.key_count);
    prune_input(node, Columns(op.key_count, true), false);
    return needed;
  }

  Columns prune(plan::Filter& /*op*/, Node& node, Columns needed) {
    return prune_input(node, std::move(needed), false);
  }
  Columns prune(plan::Repeat& /*op*/, Node& node, Columns needed) {
    return prune_input(node, std::move(needed), false);
  }
  Columns prune(plan::Sort& /*op*/, Node& node, Columns needed) { return prune_input(node, std::move(needed), true); }
  Columns prune(plan::Hold& /*op*/, Node& node, Columns needed) { return prune_input(node, std::move(needed), true); }

  Columns prune(plan::Expand& op, Node& node, Columns needed) {
    Columns added(needed.size() - node.inputs[0].schema.size(), true);
    if (op.ordinality) added.back() = op.ordinality = needed.back();
    return concatenated(prune_input(node, std::move(needed), true), added);
  }

  Columns prune(plan::Window& op, Node& node, Columns needed) {
    const Columns added = part_of(needed, node.inputs[0].schema.size(), needed.size());
    keep_only(op.calls, added);
    return concatenated(prune_input(node, std::move(needed), true), added);
  }

  Columns prune(plan::TopN& op, Node& node, Columns needed) {
    const Columns added = part_of(needed, node.inputs[0].schema.size(), needed.size());
    op.numbered = op.numbered && needed.back();
    return concatenated(prune_input(node, std::move(needed), true), added);
  }

  Columns prune(plan::ClockFilter& /*op*/, Node& node, Columns needed) {
    return prune_input(node, std::move(needed), true);
  }

  Columns prune(plan::Windows& /*op*/, Node& node, Columns needed) {
    return concatenated(prune_input(node, std::move(needed), true), {true, true});
  }

  Columns prune(plan::WindowAggregate& op, Node& node, Columns needed) {
    std::fill_n(needed.begin(), op.key_count + 2, true);
    keep_only(op.calls, needed, op.key_count + 2);
    prune_input(node, Columns(op.key_count, true), false);
    return needed;
  }

  Columns prune(plan::Match& op, Node& node, Columns needed) {
    keep_only(op.measures, needed, op.passed.size());
    keep_only(op.passed, needed);
    drop_unread_slots(op, node);
    prune_input(node, {}, false);
    return needed;
  }

  /// Prunes both inputs of any kind of join, and gives their columns that are left. `for_each_column` calls its two
  /// arguments on the left and the right columns that the operator names outside its condition.
  Columns prune_sides(Node& node, Columns needed, bool stores_left, const auto& for_each_column) {
    const size_t width = node.inputs[0].schema.size();
    needed.resize(width + node.inputs[1].schema.size());
    for_each_input_column(node, [&](uint32_t column) { needed[column] = true; });
    for_each_column([&](uint32_t left) { needed[left] = true; }, [&](uint32_t right) { needed[width + right] = true; });

    Columns left = part_of(needed, 0, width);
    left = stores_left ? prune_exactly(node.inputs[0], left) : prune(node.inputs[0], left);
    const Columns both = concatenated(left, prune_exactly(node.inputs[1], part_of(needed, width, needed.size())));
    const std::vector<uint32_t> moved = positions(both);
    for_each_input_column(node, [&](uint32_t& column) { column = moved[column]; });
    for_each_column([&](uint32_t& column) { column = moved[column]; },
                    [&](uint32_t& column) { column = moved[width + column] - moved[width]; });
    return both;
  }

  /// A plain SELECT stores only the right input.
  Columns prune(Join& op, Node& node, Columns needed) {
    const size_t width = node.inputs[0].schema.size();
    const bool gives_right = op.kind == Join::Kind::Inner || op.kind == Join::Kind::Left || op.kind == Join::Kind::Full;
    if (!gives_right) needed.resize(width);
    Columns kept = prune_sides(node, std::move(needed), lifetime_ == Lifetime::Maintained, [&](auto left, auto right) {
      visit_pairs(op.keys, left, right);
      visit_pairs(op.ranges, left, right);
    });
    if (!gives_right) kept.resize(width);
    if (op.kind == Join::Kind::Mark) kept.push_back(true);
    return kept;
  }

  Columns prune(plan::TemporalJoin& op, Node& node, Columns needed) {
    return prune_sides(node, std::move(needed), true, [&](auto left, auto right) {
      visit_pairs(op.keys, left, right);
      left(op.left_time);
      for (uint32_t* column : {&op.right_time, &op.right_arrival, &op.right_ended}) right(*column);
    });
  }

  Columns prune(plan::LookupJoin& op, Node& node, Columns needed) {
    return prune_sides(node, std::move(needed), false,
                       [&](auto left, auto right) { visit_pairs(op.keys, left, right); });
  }

  Columns prune(plan::Union& /*op*/, Node& node, Columns needed) {
    for (Node& input : node.inputs) prune_exactly(input, needed);
    return needed;
  }

  Columns prune(plan::With& op, Node& node, Columns needed) {
    shared_[op.id] = Columns(node.inputs[0].schema.size());
    needed = prune(node.inputs[1], std::move(needed));
    prune_exactly(node.inputs[0], shared_[op.id]);
    return needed;
  }

  /// Any column may bear on the next round.
  Columns prune(plan::Recursive& op, Node& node, const Columns& needed) {
    const Columns& all = shared_[op.id] = Columns(needed.size(), true);
    for (Node& input : node.inputs) prune(input, all);
    return all;
  }

  Columns prune(plan::Reference& op, Node& /*node*/, Columns needed) {
    keep_only(op.columns, needed);
    for (const uint32_t column : op.columns) shared_.at(op.id)[column] = true;
    return needed;
  }

  Lifetime lifetime_;
  std::map<uint32_t, Columns> shared_;  // For each With and Recursive, the columns that are read.
};

}  // namespace

void prune_columns(Node& root, Lifetime lifetime) { Pruner(lifetime).run(root); }

}  // namespace freshet::planner
