// Reaching into a document.

#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/json/json_text.h"

namespace freshet::functions {
namespace json {
namespace {

std::optional<Node> by_name(const Node& node, std::string_view name) { return node.member(name); }

/// As in PostgreSQL, a lone scalar counts as an array of one.
std::optional<Node> by_index(const Node& node, int32_t index) {
  return node.is_scalar() && (index == 0 || index == -1) ? node : node.element(index);
}

std::optional<Node> by_step(const Node& node, std::string_view step) {
  if (!node.is_array()) return node.member(step);
  const std::optional<int32_t> index = parse_index(step);
  return index ? node.element(*index) : std::nullopt;
}

std::optional<Node> by_path(const Node& root, ArrayOf<String> path) {
  const ArrayView steps(path);
  std::optional<Node> node = root;
  for (size_t i = 0; i < steps.size() && node; ++i) {
    node = steps.is_null(i) ? std::nullopt : by_step(*node, steps.text_at(i));
  }
  return node;
}

template <class Key, std::optional<Node> (*Find)(const Node&, Key)>
std::optional<Jsonb> get(CallContext& context, const Jsonb& document, Key key) {
  const std::optional<Node> node = Find(Node(document), key);
  return node ? std::optional(node->extract(context)) : std::nullopt;
}

template <class Key, std::optional<Node> (*Find)(const Node&, Key)>
std::optional<String> get_text(CallContext& context, const Jsonb& document, Key key) {
  const std::optional<Node> node = Find(Node(document), key);
  return node ? as_text(context, *node) : std::nullopt;
}

std::string_view type_of(const Jsonb& document) { return name_of(Node(document).kind()); }

int32_t array_length(const Jsonb& document) {
  const Node node(document);
  if (node.is_array()) return static_cast<int32_t>(node.size());
  throw Error(sqlstate::kInvalidParameterValue,
              node.is_object() ? "cannot get array length of a non-array" : "cannot get array length of a scalar");
}

}  // namespace
}  // namespace json

void register_json_access(Registry& registry) {
  using namespace json;
  registry.add_throwing<get<std::string_view, by_name>>("->");
  registry.add_throwing<get<int32_t, by_index>>("->");
  registry.add_throwing<get<ArrayOf<String>, by_path>>("#>");
  registry.add_throwing<get<std::string_view, by_step>>("$subscript");
  registry.add_throwing<get_text<std::string_view, by_name>>("->>");
  registry.add_throwing<get_text<int32_t, by_index>>("->>");
  registry.add_throwing<get_text<ArrayOf<String>, by_path>>("#>>");
  registry.add<type_of>("jsonb_typeof");
  registry.add_throwing<array_length>("jsonb_array_length");
}

}  // namespace freshet::functions
