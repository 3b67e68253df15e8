#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>

#include "common/ordering.h"
#include "functions/json/json_text.h"
#include "functions/registry.h"
#include "functions/text_form.h"

namespace freshet::functions::json {
namespace {

/// A document as a plain tree, with PostgreSQL's rules stated directly.
struct Tree {
  Kind kind = Kind::Null;
  std::string text;
  std::vector<std::string> names;
  std::vector<Tree> children;
};

Tree random_tree(std::mt19937& random, int depth) {
  static const std::map<Kind, std::vector<std::string>> kScalars = {
      {Kind::Null, {"null"}},
      {Kind::Boolean, {"false", "true"}},
      {Kind::String, {R"("")", R"("a")", R"("ab")", R"("é")", '"' + std::string(250, 'x') + '"'}},
      {Kind::Number, {"0", "0.00", "1", "1.0", "1.01", "1.1", "10", "0.05", "-1", "-1.00", "-1.01", "-100", "-0.5"}}};
  Tree tree{static_cast<Kind>(random() % (depth > 0 ? 8 : 4))};
  if (tree.kind < Kind::Array) {
    tree.text = kScalars.at(tree.kind)[random() % kScalars.at(tree.kind).size()];
    return tree;
  }
  tree.kind = random() % 2 == 0 ? Kind::Array : Kind::Object;
  for (const std::string name : {"", "b", "aa"}) {
    if (tree.kind == Kind::Object && random() % 2 == 0) tree.names.push_back(name);
  }
  const size_t size = tree.kind == Kind::Object ? tree.names.size() : random() % (random() % 4 == 0 ? 40 : 3);
  const bool is_object = tree.kind == Kind::Object;
  tree.text = is_object ? "{" : "[";
  for (size_t i = 0; i < size; ++i) {
    tree.children.push_back(random_tree(random, depth - 1));
    tree.text += (i > 0 ? ", " : "") + (is_object ? '"' + tree.names[i] + "\": " : "") + tree.children[i].text;
  }
  tree.text += is_object ? "}" : "]";
  return tree;
}

int order(const Tree& a, const Tree& b) {
  if (a.kind != b.kind) return a.kind < b.kind ? -1 : 1;
  if (a.kind == Kind::Number) return compare(std::stod(a.text), std::stod(b.text));
  if (a.kind < Kind::Array) return a.text.compare(b.text);
  int result = compare(a.children.size(), b.children.size());
  for (size_t i = 0; result == 0 && i < a.children.size(); ++i) {
    if (a.kind == Kind::Object) result = a.names[i].compare(b.names[i]);
    if (result == 0) result = order(a.children[i], b.children[i]);
  }
  return result;
}

bool contains(const Tree& whole, const Tree& part) {
  if (whole.kind != part.kind || whole.kind < Kind::Array) return order(whole, part) == 0;
  for (size_t i = 0; i < part.children.size(); ++i) {
    bool found = false;
    for (size_t j = 0; j < whole.children.size(); ++j) {
      const bool is_candidate = whole.kind == Kind::Array || whole.names[j] == part.names[i];
      found |= is_candidate && contains(whole.children[j], part.children[i]);
    }
    if (!found) return false;
  }
  return true;
}

void expect_same(const Node& node, const Tree& tree) {
  Arena arena;
  CallContext context{.arena = &arena};
  const Value part = Value::of(TypeId::Jsonb, node.extract(context));
  ASSERT_EQ(to_text(part), tree.text);
  ASSERT_TRUE(part == parse_value(TypeId::Jsonb, tree.text)) << tree.text;
  for (size_t i = 0; i < tree.children.size(); ++i) {
    expect_same(node.is_object() ? node.member(tree.names[i]).value() : node[i], tree.children[i]);
  }
}

TEST(Jsonb, EveryPartIsTheValueOfItsText) {
  std::mt19937 random(1);
  for (int i = 0; i < 300; ++i) {
    const Tree tree = random_tree(random, 3);
    const Value value = parse_value(TypeId::Jsonb, tree.text);
    expect_same(Node(value.as<Jsonb>()), tree);
  }
}

TEST(Jsonb, OrderAndContainmentMatchThoseOfTrees) {
  std::mt19937 random(2);
  std::vector<std::pair<Tree, Value>> documents;
  for (int i = 0; i < 200; ++i) {
    // Inside an array, the special rules for the top level do not apply.
    const Tree tree = random_tree(random, 1 + i % 2);
    documents.emplace_back(tree, parse_value(TypeId::Jsonb, "[" + tree.text + "]"));
  }
  const ScalarCall call_contains = find_function("@>", std::array{TypeId::Jsonb, TypeId::Jsonb})->call;
  CallContext context;
  for (const auto& [a, stored_a] : documents) {
    for (const auto& [b, stored_b] : documents) {
      ASSERT_EQ(compare(compare(stored_a.as<Composite>(), stored_b.as<Composite>()), 0), compare(order(a, b), 0))
          << a.text << " and " << b.text;
      bool found = false;
      call_contains(context, &found, std::array{stored_a.data(), stored_b.data()}.data());
      ASSERT_EQ(found, contains(a, b)) << a.text << " and " << b.text;
    }
  }
}

TEST(Jsonb, DamagedTextIsReadOrRefused) {
  constexpr std::string_view kSigns = "{}[]\",:\\u-.e0 ";
  std::mt19937 random(3);
  for (int i = 0; i < 3000; ++i) {
    std::string text = R"({"a": [1.5e3, -0, "\u0041\n", true], "b": {"": null}})";
    text[random() % text.size()] = kSigns[random() % kSigns.size()];
    if (i % 3 == 0) text.resize(random() % text.size());
    try {
      const Value value = parse_value(TypeId::Jsonb, text);
      EXPECT_TRUE(parse_value(TypeId::Jsonb, to_text(value)) == value) << text;
    } catch (const Error& error) {
      EXPECT_TRUE(error.code.starts_with("22")) << text << ": " << error.message;
    }
  }
}

}  // namespace
}  // namespace freshet::functions::json
