// SQL values and rows made of documents: casts and set-returning functions.

#include "functions/builtins.h"
#include "functions/failures.h"
#include "functions/json/json_text.h"
#include "functions/number_text.h"

namespace freshet::functions {
namespace json {
namespace {

Error invalid(std::string message) { return {sqlstate::kInvalidParameterValue, std::move(message)}; }

template <class T>
Result<T> cast_to(CallContext& context, const Jsonb& document) {
  const Node node(document);
  if (node.kind() != (std::is_same_v<T, bool> ? Kind::Boolean : Kind::Number)) {
    const std::string kind(node.kind() == Kind::Number ? "numeric" : name_of(node.kind()));
    return context.fail(invalid("cannot cast jsonb " + kind + " to type " + Type(kTypeOf<T>).name()));
  }
  if constexpr (std::is_same_v<T, bool>) {
    return node.boolean();
  } else {
    std::string text;
    node.number().print(text);
    if constexpr (std::floating_point<T>) {
      return parse_float<T>(context, text);
    } else if constexpr (std::is_same_v<T, Decimal>) {
      return parse_decimal(context, text, TypeId::Numeric);
    } else {
      const Result<Decimal> whole = parse_decimal(context, text, {TypeId::Numeric, Decimal::kMaxDigits, 0});
      if (whole.failed() || !fits<T>(whole.value.digits())) return out_of_range(context, kTypeOf<T>);
      return static_cast<T>(whole.value.digits());
    }
  }
}

template <class... T>
void add_casts(Registry& registry) {
  (registry.add_cast<cast_to<T>>(CastContext::Explicit), ...);
}

/// One row for each child of `document`, as `make_row` gives it.
template <class... Columns>
Generator<Columns...> children(const Jsonb& document, auto make_row) {
  return [=, next = size_t{0}](CallContext& context) mutable -> NextRow<Columns...> {
    const Node node(document);
    if (next == node.size()) return std::nullopt;
    return make_row(context, node, next++);
  };
}

/// A child as jsonb or as text.
template <class T>
T convert(CallContext& context, const Node& node) {
  if constexpr (std::is_same_v<T, Jsonb>) {
    return node.extract(context);
  } else {
    return as_text(context, node);
  }
}

template <class T>
Generator<T> elements(const Jsonb& document) {
  const Node root(document);
  if (root.is_object()) throw invalid("cannot extract elements from an object");
  if (root.is_scalar()) throw invalid("cannot extract elements from a scalar");
  return children<T>(document, [](CallContext& context, const Node& node, size_t i) {
    return std::tuple<T>(convert<T>(context, node[i]));
  });
}

template <class T>
Generator<String, T> each(const Jsonb& document) {
  if (!Node(document).is_object()) {
    throw invalid(std::string("cannot call jsonb_each") + (kIsOptional<T> ? "_text" : "") + " on a non-object");
  }
  return children<String, T>(document, [](CallContext& context, const Node& node, size_t i) {
    return std::tuple(String(node.name(i)), convert<T>(context, node[i]));
  });
}

Generator<String> object_keys(const Jsonb& document) {
  const Node root(document);
  if (root.is_array()) throw invalid("cannot call jsonb_object_keys on an array");
  if (root.is_scalar()) throw invalid("cannot call jsonb_object_keys on a scalar");
  return children<String>(document,
                          [](CallContext&, const Node& node, size_t i) { return std::tuple(String(node.name(i))); });
}

}  // namespace
}  // namespace json

void register_json_to_sql(Registry& registry) {
  json::add_casts<bool, int16_t, int32_t, int64_t, float, double, Decimal>(registry);
  registry.add_set_function<json::elements<Jsonb>>("jsonb_array_elements", {"value"});
  registry.add_set_function<json::elements<std::optional<String>>>("jsonb_array_elements_text", {"value"});
  registry.add_set_function<json::each<Jsonb>>("jsonb_each", {"key", "value"});
  registry.add_set_function<json::each<std::optional<String>>>("jsonb_each_text", {"key", "value"});
  registry.add_set_function<json::object_keys>("jsonb_object_keys");
}

}  // namespace freshet::functions
