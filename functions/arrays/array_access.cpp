// Sizes, subscripts and rows of an array.

#include <algorithm>

#include "functions/arrays/array.h"
#include "functions/builtins.h"

namespace freshet::functions {
namespace {

int32_t cardinality(const Array& array) { return static_cast<int32_t>(ArrayView(array).size()); }

/// An empty array has no dimension.
std::optional<int32_t> upper_bound(const Array& array, int32_t dimension) {
  const int32_t size = cardinality(array);
  return dimension == 1 && size > 0 ? std::optional(size) : std::nullopt;
}

std::optional<int32_t> lower_bound(const Array& array, int32_t dimension) {
  return upper_bound(array, dimension) ? std::optional(1) : std::nullopt;
}

std::optional<int32_t> dimension_count(const Array& array) { return lower_bound(array, 1); }

std::optional<String> dimensions(CallContext& context, const Array& array) {
  if (cardinality(array) == 0) return std::nullopt;
  return context.arena->keep("[1:" + std::to_string(cardinality(array)) + "]");
}

Element subscript(const Array& array, int32_t index) {
  const ArrayView elements(array);
  return index < 1 || static_cast<size_t>(index) > elements.size() ? Element() : elements[index - 1];
}

Array slice(CallContext& context, const Array& array, int32_t lower, int32_t upper) {
  const ArrayView elements(array);
  lower = std::max(lower, 1);
  upper = std::min(upper, cardinality(array));
  ArrayBuilder builder(elements.element_type());
  if (lower <= upper) builder.add(elements, lower - 1, upper - lower + 1);
  return builder.finish(context);
}

Array trim(CallContext& context, const Array& array, int32_t count) {
  const int32_t size = cardinality(array);
  if (count >= 0 && count <= size) return slice(context, array, 1, size - count);
  throw Error(sqlstate::kArraySubscriptError,
              "number of elements to trim must be between 0 and " + std::to_string(size));
}

Generator<Element> unnest(const Array& array) {
  return [array, next = size_t{0}](CallContext&) mutable -> NextRow<Element> {
    const ArrayView elements(array);
    if (next == elements.size()) return std::nullopt;
    return elements[next++];
  };
}

Generator<int32_t> subscripts_either_way(const Array& array, int32_t dimension, bool reverse) {
  return
      [size = upper_bound(array, dimension).value_or(0), reverse, done = 0](CallContext&) mutable -> NextRow<int32_t> {
        if (done == size) return std::nullopt;
        ++done;
        return reverse ? size + 1 - done : done;
      };
}

Generator<int32_t> subscripts(const Array& array, int32_t dimension) {
  return subscripts_either_way(array, dimension, false);
}

}  // namespace

void register_array_access(Registry& registry) {
  registry.add_polymorphic<cardinality>("cardinality");
  registry.add_polymorphic<upper_bound>("array_length");
  registry.add_polymorphic<upper_bound>("array_upper");
  registry.add_polymorphic<lower_bound>("array_lower");
  registry.add_polymorphic<dimension_count>("array_ndims");
  registry.add_polymorphic<dimensions>("array_dims");
  registry.add_polymorphic<subscript>("$subscript");
  registry.add_polymorphic<slice>("$slice");
  registry.add_polymorphic<trim>("trim_array");
  registry.add_set_function<unnest>("unnest");
  registry.add_set_function<subscripts>("generate_subscripts");
  registry.add_set_function<subscripts_either_way>("generate_subscripts");
}

}  // namespace freshet::functions
