#pragma once

// For tests: a catalog that CREATE statements add to, and ways to look into plans.

#include <stdexcept>

#include "parser/parser.h"
#include "planner/algebra/nodes.h"
#include "planner/explain/expression_text.h"
#include "planner/planner.h"

namespace freshet::planner {

class TestCatalog {
 public:
  Catalog catalog;

  planned::Statement plan(std::string_view sql) const { return plan_statement(parse(sql).at(0), sql, catalog); }

  std::vector<Relation> created(std::string_view sql) const {
    return std::get<planned::ChangeCatalog>(plan(sql).action).change.relations;
  }
  Relation view(const std::string& query) const { return created("CREATE VIEW v AS " + query).at(0); }
  Node select(std::string_view sql) const { return std::get<planned::Select>(plan(sql).action).rows; }

  void define(std::string_view sql) { catalog.apply(std::get<planned::ChangeCatalog>(plan(sql).action).change); }
};

/// The first such operator, parents before their inputs.
template <class Operator>
const Node* find_node(const Node& node) {
  if (as<Operator>(node) != nullptr) return &node;
  for (const Node& input : node.inputs) {
    if (const Node* found = find_node<Operator>(input)) return found;
  }
  return nullptr;
}

template <class Operator>
const Operator& find(const Node& root) {
  const Node* node = find_node<Operator>(root);
  if (node == nullptr) throw std::runtime_error("the plan lacks an operator");
  return *as<Operator>(*node);
}

}  // namespace freshet::planner
