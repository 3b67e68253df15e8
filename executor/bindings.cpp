#include "executor/bindings.h"

#include <algorithm>
#include <set>

namespace freshet {
namespace {

/// A read in the step of a recursion counts as two.
size_t count_reads(const plan::Node& node, uint32_t id) {
  if (const auto* reference = std::get_if<plan::Reference>(&node.op)) return reference->id == id ? 1 : 0;
  size_t reads = 0;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const size_t below = count_reads(node.inputs[i], id);
    reads += i == 1 && below == 1 && std::holds_alternative<plan::Recursive>(node.op) ? 2 : below;
  }
  return reads;
}

bool reads_any(const plan::Node& node, const std::set<uint32_t>& ids) {
  if (const auto* reference = std::get_if<plan::Reference>(&node.op)) return ids.contains(reference->id);
  return std::ranges::any_of(node.inputs, [&](const plan::Node& input) { return reads_any(input, ids); });
}

/// The ids whose rows change from one round of `recursion` to the next, of those that `scope` sees.
std::set<uint32_t> changing_ids(const Binding& scope, const Binding& recursion) {
  if (&scope == &recursion) return {recursion.id};
  std::set<uint32_t> ids = changing_ids(*scope.outer, recursion);
  if (reads_any(scope.node.inputs[0], ids)) ids.insert(scope.id);
  return ids;
}

}  // namespace

Binding& find_binding(Binding* scope, uint32_t id) {
  while (scope != nullptr && scope->id != id) scope = scope->outer;
  if (scope == nullptr) throw Error(sqlstate::kInternalError, "a plan refers to a WITH query outside its scope");
  return *scope;
}

bool reads_repeatedly(const plan::Node& node, uint32_t id) { return count_reads(node, id) > 1; }

Binding::RepeatedJoin* find_repeated_join(Binding* scope, const plan::Node& node) {
  Binding* recursion = scope;
  while (recursion != nullptr && !recursion->is_recursive()) recursion = recursion->outer;
  if (recursion == nullptr) return nullptr;

  const auto [place, is_new] = recursion->joins.try_emplace(&node);
  Binding::RepeatedJoin& repeated = place->second;
  if (!is_new) return &repeated;
  const std::set<uint32_t> changing = changing_ids(*scope, *recursion);
  if (!reads_any(node.inputs[join::kRight], changing)) {
    repeated.keeps_index = true;
  } else if (const auto* op = std::get_if<plan::Join>(&node.op);
             op != nullptr && op->kind == plan::Join::Kind::Inner && !reads_any(node.inputs[join::kLeft], changing)) {
    repeated = {.streamed = join::kRight, .keeps_index = true};
  }
  return &repeated;
}

}  // namespace freshet
