// Looking for elements. Equality needs no decoding: it compares their keys.

#include <unordered_set>

#include "functions/arrays/array.h"
#include "functions/builtins.h"
#include "functions/throwing.h"

namespace freshet::functions {
namespace {

/// Up to this many elements are sought one by one. For more, a hash table pays.
constexpr size_t kMaxScans = 16;

/// The first index from `from` on that has `key`, or the size.
size_t find_key(const ArrayView& elements, std::string_view key, size_t from = 0) {
  while (from < elements.size() && elements.key_at(from) != key) ++from;
  return from;
}

std::optional<int32_t> position_from(const Array& array, const void* wanted, std::optional<int32_t> start) {
  const ArrayView elements(array);
  const std::string key = element_key(elements.element_type(), wanted);
  if (elements.size() == 0 || (wanted == nullptr && find_key(elements, key) == elements.size())) return std::nullopt;
  if (!start) throw Error(sqlstate::kNullValueNotAllowed, "initial position must not be null");
  const size_t found = find_key(elements, key, std::max(*start, 1) - 1);
  return found < elements.size() ? std::optional(static_cast<int32_t>(found + 1)) : std::nullopt;
}

std::optional<int32_t> position(const Array& array, const void* wanted) { return position_from(array, wanted, 1); }

ArrayOf<int32_t> positions(CallContext& context, const Array& array, const void* wanted) {
  const ArrayView elements(array);
  const std::string key = element_key(elements.element_type(), wanted);
  ArrayBuilder builder(TypeId::Int32);
  for (size_t i = 0; (i = find_key(elements, key, i)) < elements.size();) {
    const auto subscript = static_cast<int32_t>(++i);
    builder.add(&subscript);
  }
  return builder.finish<int32_t>(context);
}

/// Whether `whole` has all, or any, of the elements of `part`. It never has a NULL.
template <bool kAll>
bool has_elements(const Array& whole, const Array& part) {
  const ArrayView held(whole);
  const ArrayView wanted(part);
  const bool hashed = std::min(held.size(), wanted.size()) > kMaxScans;
  std::unordered_set<std::string_view> keys;
  for (size_t i = 0; hashed && i < held.size(); ++i) keys.insert(held.key_at(i));
  for (size_t i = 0; i < wanted.size(); ++i) {
    const std::string_view key = wanted.key_at(i);
    const bool found = !wanted.is_null(i) && (hashed ? keys.contains(key) : find_key(held, key) < held.size());
    if (found != kAll) return found;
  }
  return kAll;
}

bool is_contained(const Array& part, const Array& whole) { return has_elements<true>(whole, part); }

std::optional<bool> equals_any(const void* value, const Array& array) {
  const ArrayView elements(array);
  if (elements.size() == 0) return false;
  if (value == nullptr) return std::nullopt;
  if (find_key(elements, element_key(elements.element_type(), value)) < elements.size()) return true;
  if (find_key(elements, element_key(elements.element_type(), nullptr)) < elements.size()) return std::nullopt;
  return false;
}

/// Whether the strict operator `name` gives `wanted` for the first operand and any element of the second.
std::optional<bool> gives_for_any(CallContext& context, std::string_view name, bool wanted, const AnyValues& operands) {
  if (operands[1] == nullptr) return std::nullopt;
  const auto array = load<Array>(operands[1]);
  const ArrayView elements(array);
  const ScalarFunction& function = *find_function(name, std::array{operands.type(0), element_of(operands.type(1))});
  const String zone(operands.time_zone);
  bool unknown = false;
  for (size_t i = 0; i < elements.size(); ++i) {
    const Element element = elements[i];
    const std::array<const void*, 3> arguments{operands[0], element.data(), &zone};
    bool truth = false;
    if (arguments[0] == nullptr || arguments[1] == nullptr ||
        or_throw(context, function.call(context, &truth, arguments.data())) == Outcome::Null) {
      unknown = true;
    } else if (truth == wanted) {
      return true;
    }
  }
  return unknown ? std::nullopt : std::optional(false);
}

}  // namespace

void register_array_search(Registry& registry) {
  registry.add_polymorphic<position>("array_position");
  registry.add_polymorphic<position_from>("array_position");
  registry.add_polymorphic<positions>("array_positions");
  registry.add_polymorphic<has_elements<true>>("@>");
  registry.add_polymorphic<is_contained>("<@");
  registry.add_polymorphic<has_elements<false>>("&&");
  registry.add_polymorphic<equals_any>("$equals_any");
  registry.add_throwing<gives_for_any>("$gives_for_any");
}

}  // namespace freshet::functions
