#include <map>

#include "common/archive.h"
#include "planner/algebra/shapes.h"
#include "planner/optimizer/rewrites.h"

namespace freshet::planner {
namespace {

/// Each takes a pass over the plan.
constexpr size_t kMostShared = 16;

bool keeps_state(const Node& node) {
  return as<plan::Aggregate>(node) != nullptr || as<plan::WindowAggregate>(node) != nullptr ||
         as<plan::Join>(node) != nullptr || as<plan::TopN>(node) != nullptr || as<plan::Window>(node) != nullptr;
}

/// The others name something in the plan, or depend on when their input comes.
bool can_move(const Node& node) {
  return keeps_state(node) || as<plan::Scan>(node) != nullptr || as<plan::Filter>(node) != nullptr ||
         as<plan::Project>(node) != nullptr || as<plan::Windows>(node) != nullptr || as<plan::Union>(node) != nullptr;
}

/// Sorts the subtrees of a plan into kinds that give the same rows.
class Census {
 public:
  explicit Census(Node& root) { classify(root); }

  /// The copies of a kind that has several and is in no other such, or none.
  std::vector<Node*> outermost_repeat() const {
    for (auto copies = copies_.rbegin(); copies != copies_.rend(); ++copies) {
      if (copies->size() > 1 && keeps_state(*copies->front())) return *copies;
    }
    return {};
  }

  uint32_t free_id() const { return free_id_; }

 private:
  /// A kind has a greater number than those of its inputs.
  std::optional<size_t> classify(Node& node) {
    if (const auto* sharing = as<plan::With>(node)) free_id_ = std::max(free_id_, sharing->id + 1);
    std::vector<size_t> inputs;
    for (Node& input : node.inputs) {
      if (const std::optional<size_t> kind = classify(input)) inputs.push_back(*kind);
    }
    if (inputs.size() < node.inputs.size() || !can_move(node)) return std::nullopt;
    const auto [kind, is_new] = kinds_.try_emplace({to_bytes(node.op), std::move(inputs)}, copies_.size());
    if (is_new) copies_.emplace_back();
    copies_[kind->second].push_back(&node);
    return kind->second;
  }

  std::map<std::pair<std::string, std::vector<size_t>>, size_t> kinds_;
  std::vector<std::vector<Node*>> copies_;  // By kind.
  uint32_t free_id_ = 1;
};

}  // namespace

void share_repeated_rows(Node& root) {
  for (size_t shared = 0; shared < kMostShared; ++shared) {
    const Census census(root);
    const std::vector<Node*> copies = census.outermost_repeat();
    if (copies.empty()) return;
    Node rows = *copies.front();
    for (Node* copy : copies) {
      copy->op = plan::Reference{census.free_id(), positions_from(0, copy->schema.size())};
      copy->inputs.clear();
    }
    const plan::Properties properties = root.properties;
    root = with(census.free_id(), std::move(rows), std::move(root));
    root.properties = properties;
  }
}

}  // namespace freshet::planner
