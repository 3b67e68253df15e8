#include <algorithm>
#include <map>

#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// Reading a relation again costs no more than reading shared rows, and lets each reader narrow it in its own way.
bool is_cheap(const Node& node) {
  const auto* projection = as<plan::Project>(node);
  if (projection == nullptr) return as<plan::Scan>(node) != nullptr || has_no_rows(node);
  return std::ranges::all_of(projection->columns, is_leaf) && as<plan::Scan>(node.inputs[0]) != nullptr;
}

class Inliner {
 public:
  /// Counts the reads of each With. A read in a recursion that the With is outside of counts as many.
  void count_reads(const Node& node, size_t recursions = 0) {
    if (const auto* reader = as<plan::Reference>(node)) {
      const auto found = shared_.find(reader->id);
      if (found != shared_.end()) found->second.reads += found->second.recursions == recursions ? 1 : 2;
    } else if (const auto* sharing = as<plan::With>(node)) {
      const Shared& shared = shared_[sharing->id] = {.recursions = recursions};
      count_reads(node.inputs[1], recursions);
      if (shared.reads > 0) count_reads(node.inputs[0], recursions);
    } else {
      for (const Node& input : node.inputs) {
        count_reads(input, recursions);
        if (as<plan::Recursive>(node) != nullptr) ++recursions;
      }
    }
  }

  /// Descends only the plan as it was, however deep the result becomes.
  void inline_in(Node& node) {
    if (const auto* reader = as<plan::Reference>(node)) return replace_reference(node, reader->id);
    const auto* sharing = as<plan::With>(node);
    if (sharing == nullptr) {
      for (Node& input : node.inputs) inline_in(input);
      return;
    }
    Shared& shared = shared_.at(sharing->id);
    if (shared.reads > 0) inline_in(node.inputs[0]);
    if (shared.reads < 2 || is_cheap(node.inputs[0])) shared.rows = &node.inputs[0];
    inline_in(node.inputs[1]);
    if (shared.rows != nullptr) replace_with_input(node, 1);
  }

  bool has_inlined() const { return has_inlined_; }

 private:
  struct Shared {
    size_t recursions = 0;  // The recursive steps that it is within.
    size_t reads = 0;
    Node* rows = nullptr;  // Set if it is to be inlined.
  };

  void replace_reference(Node& node, uint32_t id) {
    const auto found = shared_.find(id);
    if (found == shared_.end() || found->second.rows == nullptr) return;
    Node& rows = *found->second.rows;
    std::vector<Expr> columns;
    for (const uint32_t column : as<plan::Reference>(node)->columns) columns.push_back(column_of(rows.schema, column));
    node = project(found->second.reads == 1 ? std::move(rows) : Node(rows), std::move(columns));
    has_inlined_ = true;
  }

  std::map<uint32_t, Shared> shared_;
  bool has_inlined_ = false;
};

}  // namespace

bool inline_shared_rows(Node& root) {
  Inliner inliner;
  inliner.count_reads(root);
  inliner.inline_in(root);
  return inliner.has_inlined();
}

}  // namespace freshet::planner
