#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "planner/algebra/nodes.h"
#include "planner/explain/expression_text.h"
#include "planner/explain/operator_text.h"
#include "planner/planner.h"

namespace freshet {
namespace planner {
namespace {

bool has_join(const Node& node) {
  return as<plan::Join>(node) != nullptr || as<plan::TemporalJoin>(node) != nullptr ||
         as<plan::LookupJoin>(node) != nullptr || std::ranges::any_of(node.inputs, has_join);
}

class Explainer {
 public:
  Explainer(const Catalog& catalog, bool maintained, bool qualifies, const std::vector<Texts>& notes)
      : catalog_(catalog), maintained_(maintained), qualifies_(qualifies), notes_(notes) {}

  /// Adds the lines of `node` and its inputs, and gives the labels by which the node above refers to its columns.
  Texts add(const Node& node, size_t depth) {
    const size_t slot = blocks_.size();
    blocks_.emplace_back();
    Texts input;
    if (const auto* reader = as<plan::Reference>(node)) input = shared_[reader->id];
    for (const Node& below : node.inputs) {
      std::ranges::move(add(below, depth + 1), std::back_inserter(input));
      if (const auto* sharing = as<plan::With>(node)) shared_.try_emplace(sharing->id, input);
      if (const auto* recursion = as<plan::Recursive>(node)) {
        shared_.try_emplace(recursion->id, numbered_columns(node.schema.size()));
      }
    }
    return add_lines(node, input, depth, slot);
  }

  Texts lines() && {
    Texts all;
    for (Texts& block : blocks_) std::ranges::move(block, std::back_inserter(all));
    return all;
  }

 private:
  Texts add_lines(const Node& node, const Texts& input, size_t depth, size_t slot) {
    Texts& lines = blocks_[slot];
    Description description = describe(node, input, catalog_);
    Texts labels = label(node, std::move(description.columns));
    if (const auto* source = as<plan::Scan>(node); source != nullptr && qualifies_) qualify(*source, labels);
    const std::string margin(4 * depth, ' ');
    lines.push_back(depth == 0 ? description.title : margin.substr(3) + "-> " + description.title);
    lines.push_back(margin + "  rows: " + properties_text(node.properties, labels));
    const std::string state = state_text(node, input, catalog_, maintained_);
    if (!state.empty()) lines.push_back(margin + "  state: " + state);
    if (slot < notes_.size())
      description.details.insert(description.details.begin(), notes_[slot].begin(), notes_[slot].end());
    for (const std::string& detail : description.details) lines.push_back(margin + "  " + detail);
    return labels;
  }

  /// A column goes by its name, or else by what it is if that is short, or else by its number.
  static Texts label(const Node& node, Texts columns) {
    constexpr size_t kMaxLabel = 60;
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = node.schema[i].name;
      if (!name.empty() && name != "?column?") {
        if (!is_called(columns[i], name_text(name))) columns[i] = name_text(name);
      } else if (columns[i].size() > kMaxLabel) {
        columns[i] = fmt::format("#{}", i + 1);
      } else if (!columns[i].ends_with(')') && columns[i].find(' ') != std::string::npos) {
        columns[i] = "(" + columns[i] + ")";
      }
    }
    return columns;
  }

  /// The second scan of `t` labels its columns `t_2.name`.
  void qualify(const plan::Scan& source, Texts& labels) {
    const size_t number = ++scans_[source.relation];
    const std::string suffix = number == 1 ? "" : fmt::format("_{}", number);
    const std::string prefix = name_text(catalog_.find(source.relation)->name + suffix) + ".";
    for (std::string& label : labels) label.insert(0, prefix);
  }

  std::string properties_text(const plan::Properties& properties, const Texts& labels) const {
    std::string text = properties.append_only ? "append-only" : "changing";
    for (const std::vector<uint32_t>& key : properties.keys) {
      text += key.empty() ? "; at most one" : "; key (" + join(key, ", ", [&](uint32_t i) { return labels[i]; }) + ")";
    }
    for (const plan::Frontier& frontier : properties.frontiers) {
      text += fmt::format("; complete where {} < {}", labels[frontier.column],
                          expression_text(frontier.bound, {}, catalog_));
    }
    return text;
  }

  const Catalog& catalog_;
  bool maintained_;
  bool qualifies_;
  const std::vector<Texts>& notes_;
  std::vector<Texts> blocks_;         // One for each node, parents first.
  std::map<uint32_t, Texts> shared_;  // The labels of the rows that each With and Recursive names.
  std::map<RelationId, size_t> scans_;
};

}  // namespace
}  // namespace planner

std::vector<std::string> explain(const plan::Node& root, const Catalog& catalog, bool maintained,
                                 const std::vector<std::vector<std::string>>& notes) {
  planner::Explainer explainer(catalog, maintained, planner::has_join(root), notes);
  explainer.add(root, 0);
  return std::move(explainer).lines();
}

}  // namespace freshet
