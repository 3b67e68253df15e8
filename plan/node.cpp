#include "plan/node.h"

#include <algorithm>

namespace freshet::plan {
namespace {

void collect_scans(const Node& node, std::vector<RelationId>& found) {
  const auto* scan = std::get_if<Scan>(&node.op);
  if (scan != nullptr && std::ranges::count(found, scan->relation) == 0) found.push_back(scan->relation);
  for (const Node& input : node.inputs) collect_scans(input, found);
}

}  // namespace

std::vector<RelationId> scanned_relations(const Node& root) {
  std::vector<RelationId> found;
  collect_scans(root, found);
  return found;
}

}  // namespace freshet::plan
