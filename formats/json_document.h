#pragma once

#include <optional>
#include <string_view>

#include "common/utf8.h"
#include "functions/json/json_text.h"

namespace freshet {

/// A piece of JSON that describes data, such as a schema, rather than holds it.
class JsonDocument {
 public:
  using Node = functions::json::Node;
  using Kind = functions::json::Kind;

  /// Throws unless `text` is JSON.
  explicit JsonDocument(std::string_view text) {
    if (const std::optional<size_t> offset = find_invalid_utf8(text)) throw invalid_utf8(text, *offset);
    CallContext context{.arena = &arena_};
    document_ = functions::json::parse(context, text);
  }

  Node root() const { return Node(document_); }

 private:
  Arena arena_;
  functions::Jsonb document_;
};

/// These give nothing unless `object` has such a member of the right kind.
inline std::optional<std::string_view> string_member(const JsonDocument::Node& object, std::string_view name) {
  const auto member = object.member(name);
  return member && member->kind() == JsonDocument::Kind::String ? std::optional(member->string()) : std::nullopt;
}

inline std::optional<int32_t> integer_member(const JsonDocument::Node& object, std::string_view name) {
  const auto member = object.member(name);
  if (!member || member->kind() != JsonDocument::Kind::Number) return std::nullopt;
  std::string text;
  member->number().print(text);
  return functions::json::parse_index(text);
}

}  // namespace freshet
