// Reaching into a value of type json. Its text was checked when it was read, and parts keep their spelling.

#include <algorithm>

#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/json/json_text.h"
#include "functions/scanner.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace json {
namespace {

/// The text of one value, with no spaces around it.
using Part = std::string_view;

Part root_of(const Json& document) { return trim_spaces(document.view()); }

Kind kind_of(Part part) {
  switch (part[0]) {
    case '{':
      return Kind::Object;
    case '[':
      return Kind::Array;
    case '"':
      return Kind::String;
    case 'n':
      return Kind::Null;
    default:
      return is_letter(part[0]) ? Kind::Boolean : Kind::Number;
  }
}

/// Walks the elements of an array or the members of an object.
class Children {
 public:
  /// `done` is what offset() gave on an earlier walk.
  explicit Children(Part container, size_t done = 0) : text_(container), at_(done) {}

  bool next() {
    if (at_ + 1 == text_.size()) return false;
    value = take_part();
    if (text_[at_] == ':') name = std::exchange(value, take_part());
    return !value.empty();
  }

  size_t offset() const { return at_; }

  Part name;
  Part value;

 private:
  /// What lies between the punctuation at `at_` and the next at that level.
  Part take_part() {
    const size_t start = ++at_;
    for (size_t depth = 0;; ++at_) {
      const char c = text_[at_];
      if (c == '"') {
        while (text_[++at_] != '"') at_ += text_[at_] == '\\' ? 1 : 0;
      } else if (c == '[' || c == '{') {
        ++depth;
      } else if (c == ']' || c == '}' ? depth-- == 0 : depth == 0 && (c == ',' || c == ':')) {
        return trim_spaces(text_.substr(start, at_ - start));
      }
    }
  }

  Part text_;
  size_t at_;
};

String unquoted(CallContext& context, Part string) {
  if (string.find('\\') == Part::npos) return String(string.substr(1, string.size() - 2));
  const Jsonb document = parse(context, string);
  return String(Node(document).string());
}

int32_t count_children(Part container) {
  int32_t count = 0;
  for (Children children(container); children.next();) ++count;
  return count;
}

/// Of several members with one name the last counts.
std::optional<Part> by_name(CallContext& context, Part part, std::string_view name) {
  std::optional<Part> found;
  if (kind_of(part) != Kind::Object) return found;
  for (Children members(part); members.next();) {
    if (unquoted(context, members.name).view() == name) found = members.value;
  }
  return found;
}

std::optional<Part> by_index(CallContext&, Part part, int32_t index) {
  if (kind_of(part) != Kind::Array) return std::nullopt;
  if (index < 0) index += count_children(part);
  for (Children elements(part); index >= 0 && elements.next(); --index) {
    if (index == 0) return elements.value;
  }
  return std::nullopt;
}

std::optional<Part> by_path(CallContext& context, Part root, ArrayOf<String> path) {
  const ArrayView steps(path);
  std::optional<Part> part = root;
  for (size_t i = 0; i < steps.size() && part; ++i) {
    if (steps.is_null(i)) return std::nullopt;
    const std::optional<int32_t> index = kind_of(*part) == Kind::Array ? parse_index(steps.text_at(i)) : std::nullopt;
    part = index ? by_index(context, *part, *index) : by_name(context, *part, steps.text_at(i));
  }
  return part;
}

/// A part as json, or as the text that `->>` gives.
template <class T>
std::optional<T> convert(CallContext& context, Part part) {
  if constexpr (std::is_same_v<T, Json>) {
    return Json{String(part)};
  } else {
    if (kind_of(part) == Kind::Null) return std::nullopt;
    return kind_of(part) == Kind::String ? unquoted(context, part) : String(part);
  }
}

template <class T, class Key, std::optional<Part> (*Find)(CallContext&, Part, Key)>
std::optional<T> get(CallContext& context, const Json& document, Key key) {
  const std::optional<Part> part = Find(context, root_of(document), key);
  return part ? convert<T>(context, *part) : std::nullopt;
}

std::string_view type_of(const Json& document) { return name_of(kind_of(root_of(document))); }

void require(const Json& document, Kind kind, const std::string& action) {
  if (kind_of(root_of(document)) == kind) return;
  throw Error(sqlstate::kInvalidParameterValue, "cannot " + action + " of a JSON " + std::string(type_of(document)));
}

int32_t array_length(const Json& document) {
  require(document, Kind::Array, "get array length");
  return count_children(root_of(document));
}

/// One row for each child of `document`, as `make_row` gives it.
template <class... Columns>
Generator<Columns...> rows_of(const Json& document, auto make_row) {
  return [=, done = size_t{0}](CallContext& context) mutable -> NextRow<Columns...> {
    Children children(root_of(document), done);
    if (!children.next()) return std::nullopt;
    done = children.offset();
    return make_row(context, children);
  };
}

template <class T>
Generator<std::optional<T>> elements(const Json& document) {
  require(document, Kind::Array, "list the elements");
  return rows_of<std::optional<T>>(document, [](CallContext& context, const Children& element) {
    return std::tuple(convert<T>(context, element.value));
  });
}

template <class T>
Generator<String, std::optional<T>> each(const Json& document) {
  require(document, Kind::Object, "list the members");
  return rows_of<String, std::optional<T>>(document, [](CallContext& context, const Children& member) {
    return std::tuple(unquoted(context, member.name), convert<T>(context, member.value));
  });
}

Generator<String> object_keys(const Json& document) {
  require(document, Kind::Object, "list the keys");
  return rows_of<String>(document, [](CallContext& context, const Children& member) {
    return std::tuple(unquoted(context, member.name));
  });
}

}  // namespace
}  // namespace json

void register_textual_json_access(Registry& registry) {
  using namespace json;
  registry.add_throwing<get<Json, std::string_view, by_name>>("->");
  registry.add_throwing<get<Json, int32_t, by_index>>("->");
  registry.add_throwing<get<Json, ArrayOf<String>, by_path>>("#>");
  registry.add_throwing<get<String, std::string_view, by_name>>("->>");
  registry.add_throwing<get<String, int32_t, by_index>>("->>");
  registry.add_throwing<get<String, ArrayOf<String>, by_path>>("#>>");
  registry.add<type_of>("json_typeof");
  registry.add_throwing<array_length>("json_array_length");
  registry.add_set_function<elements<Json>>("json_array_elements", {"value"});
  registry.add_set_function<elements<String>>("json_array_elements_text", {"value"});
  registry.add_set_function<each<Json>>("json_each", {"key", "value"});
  registry.add_set_function<each<String>>("json_each_text", {"key", "value"});
  registry.add_set_function<object_keys>("json_object_keys");
}

}  // namespace freshet::functions
