#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "functions/json/node.h"

namespace freshet::functions::json {

/// Writes one document from front to back. Throws beyond kMaxDepth or String::kMaxSize.
class Builder {
 public:
  void add_null();
  void add_boolean(bool value);
  void add_string(std::string_view text);
  void add_number(const Number& number);
  void add(const Node& node);

  /// Exactly `count` values must follow, and in an object a name before each, in the order of name_precedes().
  void open(Kind kind, size_t count);
  void add_name(std::string_view name);
  void close();

  /// Copies some elements or members of `container`.
  void add_children(const Node& container, size_t first, size_t end);

  /// An object of members in any order, whose values `add_value` writes, given the index of the name. Of several with
  /// one name the last counts.
  void add_object(std::span<const std::string_view> names, const std::function<void(size_t)>& add_value);

  Jsonb finish(CallContext& context) const { return store_document(context, key_, scales_); }

 private:
  struct Container {
    size_t start;
    size_t first_end;  // In ends_.
    size_t height = 1;
  };

  void end_value(size_t height = 0);

  std::string key_;
  std::string scales_;
  std::vector<Container> open_;
  std::vector<uint32_t> ends_;
};

/// The 54001 error for a document beyond kMaxDepth.
Error nested_too_deeply();

}  // namespace freshet::functions::json
