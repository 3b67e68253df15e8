#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "planner/algebra/nodes.h"
#include "planner/explain/expression_text.h"
#include "planner/planner.h"

namespace freshet {
namespace planner {
namespace {

using Texts = std::vector<std::string>;

std::string listed(const Texts& texts) { return join(texts, ", ", std::identity()); }

/// What one operator says of itself.
struct Description {
  std::string title;
  Texts columns;  ///< What each output column is, over the input's labels.
  std::string state;
};

struct Describer {
  Description operator()(const auto& /*op*/) const { return {}; }
  const Catalog& catalog;
  const Node& node;
  const Texts& input;  ///< The labels of the input's columns.

  std::string text(const Expr& expr) const { return expression_text(expr, input, catalog); }

  /// The columns, with the names that they get.
  std::string with_names(const Texts& columns, size_t first) const {
    Texts texts;
    for (size_t i = first; i < columns.size(); ++i) {
      const std::string name = name_text(node.schema[i].name);
      texts.push_back(name.empty() || name == columns[i] ? columns[i] : columns[i] + " AS " + name);
    }
    return texts.empty() ? "" : ": " + listed(texts);
  }

  Description operator()(const plan::Scan& op) const {
    const RelationPtr relation = catalog.find(op.relation);
    Description result{.title = fmt::format("Scan {} {}", kind_name(relation->kind), name_text(relation->name))};
    for (const uint32_t column : op.columns) {
      const std::string& name = relation->columns[column].name;
      result.columns.push_back(name.empty() ? fmt::format("#{}", column + 1) : name_text(name));
    }
    for (size_t i = 0; i < op.key.size(); ++i) {
      result.title += fmt::format("{}{} = {}", i == 0 ? " by key " : ", ",
                                  name_text(relation->columns[relation->key[i]].name), text(op.key[i]));
    }
    result.title += with_names(result.columns, 0);
    return result;
  }

  Description operator()(const plan::Values& op) const {
    Description result;
    for (size_t i = 0; i < node.schema.size(); ++i) {
      result.columns.push_back(op.rows.size() == 1 ? text(op.rows[0][i]) : fmt::format("column{}", i + 1));
    }
    result.title = fmt::format("Values, {} row{}{}", op.rows.size(), op.rows.size() == 1 ? "" : "s",
                               with_names(result.columns, 0));
    return result;
  }

  Description operator()(const plan::Filter& op) const { return {"Filter: " + text(op.condition), input}; }

  Description operator()(const plan::Project& op) const {
    Texts columns;
    for (const Expr& column : op.columns) columns.push_back(text(column));
    return {"Project" + with_names(columns, 0), columns};
  }

  Description operator()(const plan::Aggregate& op) const {
    using enum plan::AggregateCall::Kind;
    Texts columns(input.begin(), input.begin() + op.key_count);
    const std::string title = columns.empty() ? "Aggregate" : "Aggregate by " + listed(columns);
    bool keeps_values = false;
    for (const plan::AggregateCall& call : op.calls) {
      const std::string name = call.kind == Accumulate ? call.accumulator->name : call.kind == Min ? "min" : "max";
      columns.push_back(fmt::format("{}({})", name, call.argument ? input[*call.argument] : "*"));
      keeps_values |= call.kind != Accumulate && !node.inputs[0].properties.append_only;
    }
    std::string state = op.key_count == 0 ? "one row" : "a row for each group";
    if (keeps_values) state += " and each distinct value under min or max";
    if (op.closes) {
      state +=
          fmt::format(", {} when {} is final", op.final_only ? "emitted and freed" : "freed", input[op.closes->column]);
    } else if (op.final_only) {
      state += ", until the query ends";
    } else if (op.key_count > 0 || keeps_values) {
      state += node.inputs[0].properties.append_only ? ", never freed" : ", freed only by deletes";
    }
    return {title + with_names(columns, op.key_count), columns, state};
  }

  Description operator()(const plan::Hold& op) const {
    const std::string& column = input[op.frontier.column];
    const char* moment = op.until == plan::Hold::Until::Horizon ? "final" : "complete";
    return {fmt::format("Hold until {} is {}", column, moment), input,
            fmt::format("the net change of each row, emitted and freed when {} is {}", column, moment)};
  }

  Description operator()(const plan::Sort& op) const {
    Texts parts;
    for (const plan::SortKey& key : op.keys) {
      const char* nulls = key.nulls_first == key.descending ? "" : key.nulls_first ? " NULLS FIRST" : " NULLS LAST";
      parts.push_back(input[key.column] + (key.descending ? " DESC" : "") + nulls);
    }
    if (op.limit) parts.push_back("limit " + text(*op.limit));
    if (op.offset) parts.push_back("offset " + text(*op.offset));
    if (op.keys.empty()) return {"Take: " + listed(parts), input};
    return {"Sort: " + listed(parts), input, "the rows to sort, until the query ends"};
  }
};

class Explainer {
 public:
  explicit Explainer(const Catalog& catalog) : catalog_(catalog) {}

  /// Adds the lines of `node` and its inputs, and gives the labels by which the node above refers to its columns.
  Texts add(const Node& node, size_t depth) {
    const size_t slot = blocks_.size();
    blocks_.emplace_back();
    Texts input;
    for (const Node& below : node.inputs) std::ranges::move(add(below, depth + 1), std::back_inserter(input));

    const Description description = std::visit(Describer{catalog_, node, input}, node.op);
    Texts labels = label(node, description.columns);
    const std::string margin(4 * depth, ' ');
    Texts& lines = blocks_[slot];
    lines.push_back(depth == 0 ? description.title : margin.substr(3) + "-> " + description.title);
    lines.push_back(margin + "  rows: " + properties_text(node.properties, labels));
    if (!description.state.empty()) lines.push_back(margin + "  state: " + description.state);
    return labels;
  }

  Texts lines() && {
    Texts all;
    for (Texts& block : blocks_) std::ranges::move(block, std::back_inserter(all));
    return all;
  }

 private:
  /// A column goes by its name, or else by what it is if that is short, or else by its number.
  static Texts label(const Node& node, Texts columns) {
    constexpr size_t kMaxLabel = 60;
    for (size_t i = 0; i < columns.size(); ++i) {
      const std::string& name = node.schema[i].name;
      if (!name.empty() && name != "?column?") {
        columns[i] = name_text(name);
      } else if (columns[i].size() > kMaxLabel) {
        columns[i] = fmt::format("#{}", i + 1);
      } else if (!columns[i].ends_with(')') && columns[i].find(' ') != std::string::npos) {
        columns[i] = "(" + columns[i] + ")";
      }
    }
    return columns;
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
  std::vector<Texts> blocks_;  // One for each node, parents first.
};

}  // namespace
}  // namespace planner

std::vector<std::string> explain(const plan::Node& root, const Catalog& catalog) {
  planner::Explainer explainer(catalog);
  explainer.add(root, 0);
  return std::move(explainer).lines();
}

}  // namespace freshet
