// Whether a document contains another, or has a name.

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "common/ordering.h"
#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/json/node.h"

namespace freshet::functions {
namespace json {
namespace {

/// Up to this many things are sought one by one. For more, an index pays.
constexpr size_t kMaxScans = 16;

bool contains(const Node& whole, const Node& part);

/// Gives a hash of each value in `node`, with the names that lead to it. What contains a value has all its hashes.
void for_each_feature(const Node& node, uint64_t path, const auto& visit) {
  const uint64_t hash = node.is_scalar() ? hash_bytes(path, node.bytes()) : hash_word(path, node.is_array() ? 1 : 2);
  visit(hash);
  for (size_t i = 0; i < node.size(); ++i) {
    for_each_feature(node[i], node.is_object() ? hash_bytes(hash, node.name(i)) : hash, visit);
  }
}

/// Tries each element of `part` only against those of `whole` that have its rarest feature.
bool contains_many(const Node& whole, const Node& part) {
  std::unordered_map<uint64_t, std::vector<size_t>> holders;
  for (size_t i = 0; i < whole.size(); ++i) {
    for_each_feature(whole[i], 0, [&](uint64_t feature) {
      std::vector<size_t>& list = holders[feature];
      if (list.empty() || list.back() != i) list.push_back(i);
    });
  }
  std::unordered_set<std::string_view> seen;
  for (size_t i = 0; i < part.size(); ++i) {
    const Node wanted = part[i];
    if (!seen.insert(wanted.bytes()).second) continue;
    const std::vector<size_t>* rarest = nullptr;
    for_each_feature(wanted, 0, [&](uint64_t feature) {
      const std::vector<size_t>& list = holders[feature];
      if (rarest == nullptr || list.size() < rarest->size()) rarest = &list;
    });
    if (std::ranges::none_of(*rarest, [&](size_t j) { return contains(whole[j], wanted); })) return false;
  }
  return true;
}

bool some_element_contains(const Node& array, const Node& part) {
  for (size_t i = 0; i < array.size(); ++i) {
    if (contains(array[i], part)) return true;
  }
  return false;
}

bool contains(const Node& whole, const Node& part) {
  if (whole.kind() != part.kind()) return false;
  if (whole.is_scalar()) return whole.bytes() == part.bytes();
  if (whole.is_array() && std::min(whole.size(), part.size()) > kMaxScans) return contains_many(whole, part);
  for (size_t i = 0; i < part.size(); ++i) {
    if (whole.is_array()) {
      if (!some_element_contains(whole, part[i])) return false;
    } else if (const std::optional<Node> member = whole.member(part.name(i)); !member || !contains(*member, part[i])) {
      return false;
    }
  }
  return true;
}

/// Only at the top does an array contain a bare scalar.
bool document_contains(const Jsonb& a, const Jsonb& b) {
  const Node whole(a);
  const Node part(b);
  return whole.is_array() && part.is_scalar() ? some_element_contains(whole, part) : contains(whole, part);
}

bool is_contained(const Jsonb& a, const Jsonb& b) { return document_contains(b, a); }

bool has_name(const Jsonb& document, std::string_view name) {
  const Node node(document);
  if (node.is_object()) return node.member(name).has_value();
  const auto matches = [&](const Node& value) { return value.kind() == Kind::String && value.string() == name; };
  for (size_t i = 0; i < node.size(); ++i) {
    if (matches(node[i])) return true;
  }
  return matches(node);
}

template <bool kAll>
bool has_names(const Jsonb& document, const ArrayOf<String>& list) {
  const Node node(document);
  const ArrayView names(list);
  const bool indexed = node.is_array() && names.size() > kMaxScans;
  std::unordered_set<std::string_view> strings;
  for (size_t i = 0; indexed && i < node.size(); ++i) {
    if (node[i].kind() == Kind::String) strings.insert(node[i].string());
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (names.is_null(i)) continue;
    if ((indexed ? strings.contains(names.text_at(i)) : has_name(document, names.text_at(i))) != kAll) return !kAll;
  }
  return kAll;
}

}  // namespace
}  // namespace json

void register_json_containment(Registry& registry) {
  registry.add_throwing<json::document_contains>("@>");
  registry.add_throwing<json::is_contained>("<@");
  registry.add<json::has_name>("?");
  registry.add_throwing<json::has_names<false>>("?|");
  registry.add_throwing<json::has_names<true>>("?&");
}

}  // namespace freshet::functions
