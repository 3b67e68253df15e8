// Documents made by changing others. What stays the same is copied as bytes.

#include <algorithm>
#include <unordered_set>
#include <vector>

#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/json/builder.h"

namespace freshet::functions {
namespace json {
namespace {

Error invalid(std::string message) { return {sqlstate::kInvalidParameterValue, std::move(message)}; }

Jsonb concatenate(CallContext& context, const Jsonb& a, const Jsonb& b) {
  const Node sides[] = {Node(a), Node(b)};
  Builder builder;
  if (sides[0].is_object() && sides[1].is_object()) {
    std::vector<std::string_view> names;
    for (const Node& side : sides) {
      for (size_t i = 0; i < side.size(); ++i) names.push_back(side.name(i));
    }
    const size_t split = sides[0].size();
    builder.add_object(names, [&](size_t i) { builder.add(i < split ? sides[0][i] : sides[1][i - split]); });
    return builder.finish(context);
  }
  const auto length = [](const Node& side) { return side.is_array() ? side.size() : 1; };
  builder.open(Kind::Array, length(sides[0]) + length(sides[1]));
  for (const Node& side : sides) side.is_array() ? builder.add_children(side, 0, side.size()) : builder.add(side);
  builder.close();
  return builder.finish(context);
}

/// Writes `container` with only the children whose index `keeps` takes, each by `add_value`.
void filter(Builder& builder, const Node& container, const auto& keeps, const auto& add_value) {
  size_t count = 0;
  for (size_t i = 0; i < container.size(); ++i) count += keeps(i) ? 1 : 0;
  builder.open(container.kind(), count);
  for (size_t i = 0; i < container.size(); ++i) {
    if (!keeps(i)) continue;
    if (container.is_object()) builder.add_name(container.name(i));
    add_value(container[i]);
  }
  builder.close();
}

Jsonb keep_children(CallContext& context, const Node& node, const auto& keeps) {
  if (node.is_scalar()) throw invalid("cannot delete from scalar");
  Builder builder;
  filter(builder, node, keeps, [&](const Node& value) { builder.add(value); });
  return builder.finish(context);
}

/// Deletes members by their name, and elements that are strings by their text.
Jsonb delete_matching(CallContext& context, const Node& node, const auto& matches) {
  return keep_children(context, node, [&](size_t i) {
    return node.is_object() ? !matches(node.name(i)) : node[i].kind() != Kind::String || !matches(node[i].string());
  });
}

Jsonb delete_name(CallContext& context, const Jsonb& document, std::string_view name) {
  return delete_matching(context, Node(document), [&](std::string_view found) { return found == name; });
}

Jsonb delete_names(CallContext& context, const Jsonb& document, const ArrayOf<String>& list) {
  const ArrayView view(list);
  std::unordered_set<std::string_view> names;
  for (size_t i = 0; i < view.size(); ++i) {
    if (!view.is_null(i)) names.insert(view.text_at(i));
  }
  return delete_matching(context, Node(document), [&](std::string_view found) { return names.contains(found); });
}

Jsonb delete_index(CallContext& context, const Jsonb& document, int32_t index) {
  const Node node(document);
  if (node.is_object()) throw invalid("cannot delete from object using integer index");
  const int64_t deleted = index < 0 ? static_cast<int64_t>(node.size()) + index : index;
  return keep_children(context, node, [&](size_t i) { return static_cast<int64_t>(i) != deleted; });
}

void add_without_nulls(Builder& builder, const Node& node) {
  if (node.is_scalar()) return builder.add(node);
  filter(
      builder, node, [&](size_t i) { return node.is_array() || node[i].kind() != Kind::Null; },
      [&](const Node& value) { add_without_nulls(builder, value); });
}

Jsonb strip_nulls(CallContext& context, const Jsonb& document) {
  Builder builder;
  add_without_nulls(builder, Node(document));
  return builder.finish(context);
}

/// Changes the place that a path leads to. A path that leads nowhere before its last step changes nothing.
class PathEdit {
 public:
  enum class Action : uint8_t { Delete, Replace, Set, InsertBefore, InsertAfter };

  PathEdit(Action action, const Array& path, const Jsonb* value) : action_(action), path_(path), value_(value) {}

  Jsonb apply(CallContext& context, const Jsonb& document) && {
    const Node root(document);
    if (root.is_scalar())
      throw invalid(value_ == nullptr ? "cannot delete path in scalar" : "cannot set path in scalar");
    if (path_.size() == 0 || (root.size() == 0 && !creates())) return document;
    edit(root, 0);
    return builder_.finish(context);
  }

 private:
  /// A child, or where one would go.
  struct Place {
    size_t index;
    bool exists;
  };

  bool creates() const { return action_ >= Action::Set; }

  static std::string step_name(size_t level) { return "path element at position " + std::to_string(level + 1); }

  Place locate(const Node& node, size_t level) const {
    const std::string_view step = path_.text_at(level);
    if (node.is_object()) return {node.lower_bound(step), node.member(step).has_value()};
    const std::optional<int32_t> index = parse_index(step);
    if (!index) {
      throw Error(sqlstate::kInvalidTextRepresentation,
                  step_name(level) + " is not an integer: \"" + std::string(step) + '"');
    }
    const auto size = static_cast<int64_t>(node.size());
    const int64_t wanted = *index < 0 ? size + *index : *index;
    return {static_cast<size_t>(std::clamp<int64_t>(wanted, 0, size)), wanted >= 0 && wanted < size};
  }

  void edit(const Node& node, size_t level) {
    if (path_.is_null(level)) throw Error(sqlstate::kNullValueNotAllowed, step_name(level) + " is null");
    if (node.is_scalar()) return builder_.add(node);
    auto [index, exists] = locate(node, level);
    const bool last = level + 1 == path_.size();
    if (!exists && !(last && creates())) return builder_.add(node);

    const bool inserts = last && action_ >= Action::InsertBefore;
    if (inserts && exists && node.is_object()) {
      throw invalid("cannot replace existing key").with_hint("jsonb_set replaces the value of a key.");
    }
    if (inserts && exists && action_ == Action::InsertAfter) ++index;
    const size_t removed = exists && !inserts ? 1 : 0;
    const size_t added = last && action_ == Action::Delete ? 0 : 1;

    builder_.open(node.kind(), node.size() - removed + added);
    builder_.add_children(node, 0, index);
    if (added > 0) {
      if (node.is_object()) builder_.add_name(path_.text_at(level));
      last ? builder_.add(Node(*value_)) : edit(node[index], level + 1);
    }
    builder_.add_children(node, index + removed, node.size());
    builder_.close();
  }

  Action action_;
  ArrayView path_;
  const Jsonb* value_;
  Builder builder_;
};

using enum PathEdit::Action;

Jsonb delete_path(CallContext& context, const Jsonb& document, const ArrayOf<String>& path) {
  return PathEdit(Delete, path, nullptr).apply(context, document);
}

Jsonb set_path(CallContext& context, const Jsonb& document, const ArrayOf<String>& path, const Jsonb& value,
               bool create) {
  return PathEdit(create ? Set : Replace, path, &value).apply(context, document);
}

Jsonb insert_at(CallContext& context, const Jsonb& document, const ArrayOf<String>& path, const Jsonb& value,
                bool after) {
  return PathEdit(after ? InsertAfter : InsertBefore, path, &value).apply(context, document);
}

template <auto Edit, bool kDefault>
Jsonb by_default(CallContext& context, const Jsonb& document, const ArrayOf<String>& path, const Jsonb& value) {
  return Edit(context, document, path, value, kDefault);
}

}  // namespace
}  // namespace json

void register_json_editing(Registry& registry) {
  using namespace json;
  registry.add_throwing<json::concatenate>("||");
  registry.add_throwing<delete_name>("-");
  registry.add_throwing<delete_names>("-");
  registry.add_throwing<delete_index>("-");
  registry.add_throwing<delete_path>("#-");
  registry.add_throwing<set_path>("jsonb_set");
  registry.add_throwing<by_default<set_path, true>>("jsonb_set");
  registry.add_throwing<insert_at>("jsonb_insert");
  registry.add_throwing<by_default<insert_at, false>>("jsonb_insert");
  registry.add_throwing<strip_nulls>("jsonb_strip_nulls");
}

}  // namespace freshet::functions
