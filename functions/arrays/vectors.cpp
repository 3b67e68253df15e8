// A vector goes wherever an array does. The functions here are those in which it shows that subscripts start from 0.

#include "functions/arrays/vectors.h"

#include <algorithm>

#include "functions/builtins.h"
#include "functions/identifiers/reference.h"
#include "functions/scanner.h"
#include "functions/text_form.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

template <class Vector, class T>
struct VectorFunctions {
  static ArrayOf<T> to_array(const Vector& vector) { return {vector}; }

  static int32_t last(const Vector& vector) { return static_cast<int32_t>(ArrayView(vector).size()) - 1; }

  static std::optional<int32_t> lower_bound(const Vector&, int32_t dimension) {
    return dimension == 1 ? std::optional(0) : std::nullopt;
  }

  static std::optional<int32_t> upper_bound(const Vector& vector, int32_t dimension) {
    return dimension == 1 ? std::optional(last(vector)) : std::nullopt;
  }

  static String dimensions(CallContext& context, const Vector& vector) {
    return keep_text(context, "[0:" + std::to_string(last(vector)) + "]");
  }

  static std::optional<T> subscript(const Vector& vector, int32_t index) {
    if (index < 0 || index > last(vector)) return std::nullopt;
    return load<T>(ArrayView(vector)[index].data());
  }

  static ArrayOf<T> slice(CallContext& context, const Vector& vector, int32_t lower, int32_t upper) {
    lower = std::max(lower, 0);
    upper = std::min(upper, last(vector));
    ArrayBuilder builder(kTypeOf<T>);
    if (lower <= upper) builder.add(ArrayView(vector), lower, upper - lower + 1);
    return builder.finish<T>(context);
  }

  static std::optional<int32_t> position(const Vector& vector, T wanted) {
    const ArrayView elements(vector);
    const std::string key = element_key(kTypeOf<T>, &wanted);
    for (size_t i = 0; i < elements.size(); ++i) {
      if (elements.key_at(i) == key) return static_cast<int32_t>(i);
    }
    return std::nullopt;
  }

  static Generator<int32_t> subscripts_either_way(const Vector& vector, int32_t dimension, bool reverse) {
    return [upper = upper_bound(vector, dimension).value_or(-1), reverse,
            done = -1](CallContext&) mutable -> NextRow<int32_t> {
      if (done++ == upper) return std::nullopt;
      return reverse ? upper - done : done;
    };
  }

  static Generator<int32_t> subscripts(const Vector& vector, int32_t dimension) {
    return subscripts_either_way(vector, dimension, false);
  }

  static void add_to(Registry& registry) {
    registry.add_cast<to_array>(CastContext::Implicit);
    registry.add<lower_bound>("array_lower");
    registry.add<upper_bound>("array_upper");
    registry.add_throwing<dimensions>("array_dims");
    registry.add<subscript>("$subscript");
    registry.add_throwing<slice>("$slice");
    registry.add_throwing<position>("array_position");
    registry.add_set_function<subscripts>("generate_subscripts");
    registry.add_set_function<subscripts_either_way>("generate_subscripts");
  }
};

}  // namespace

Array parse_vector(CallContext& context, TypeId type, std::string_view text) {
  ArrayBuilder builder(vector_element(type));
  Scanner scanner(text);
  for (scanner.take_while(is_space); !scanner.done(); scanner.take_while(is_space)) {
    int64_t room = 0;
    const std::string_view number = scanner.take_while([](char c) { return !is_space(c); });
    or_throw(context, parse_datum(context, vector_element(type), number, &room));
    builder.add(&room);
  }
  return builder.finish(context);
}

void print_vector(std::string& out, const Array& vector) {
  const ArrayView elements(vector);
  for (size_t i = 0; i < elements.size(); ++i) {
    if (i > 0) out += ' ';
    append_text(out, elements.element_type(), elements[i].data());
  }
}

void register_vectors(Registry& registry) {
  VectorFunctions<Int2Vector, int16_t>::add_to(registry);
  VectorFunctions<OidVector, Oid>::add_to(registry);
}

}  // namespace freshet::functions
