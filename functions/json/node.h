#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "functions/json/layout.h"
#include "functions/json/number.h"

namespace freshet::functions::json {

enum class Kind : uint8_t { Null, String, Number, Boolean, Array, Object };

constexpr std::string_view name_of(Kind kind) {
  constexpr std::string_view kNames[] = {"null", "string", "number", "boolean", "array", "object"};
  return kNames[static_cast<size_t>(kind)];
}

/// A value inside a document, read in place. The Jsonb must outlive it.
class Node {
 public:
  explicit Node(const Jsonb& document);

  Kind kind() const;
  bool is_array() const { return kind() == Kind::Array; }
  bool is_object() const { return kind() == Kind::Object; }
  bool is_scalar() const { return kind() < Kind::Array; }

  bool boolean() const { return tag() == Tag::True; }
  std::string_view string() const { return bytes_.substr(1, bytes_.size() - 2); }
  Number number() const;

  /// The number of elements or members; 0 for a scalar.
  size_t size() const;

  /// An element, or the value of a member.
  Node operator[](size_t index) const;
  std::string_view name(size_t index) const;

  /// Where the member `wanted` of an object is, or would go.
  size_t lower_bound(std::string_view wanted) const;

  /// Nothing if it is absent, or this is of the wrong kind. A negative index counts from the end.
  std::optional<Node> member(std::string_view wanted) const;
  std::optional<Node> element(int64_t index) const;

  /// The levels of containers from here down.
  size_t height() const;

  /// Equal scalars have equal bytes.
  std::string_view bytes() const { return bytes_; }

  /// Adds the scales of the numbers in this value, for a copy of its bytes at `offset` of another key.
  void copy_scales(std::string& out, size_t offset) const;

  /// This value as a document of its own.
  Jsonb extract(CallContext& context) const;

 private:
  Tag tag() const { return static_cast<Tag>(bytes_[0]); }
  size_t offset() const { return static_cast<size_t>(bytes_.data() - document_); }
  std::string_view child(size_t index) const;
  std::span<const ScaleEntry> scales() const;

  std::string_view bytes_;
  const char* document_;
  std::span<const ScaleEntry> document_scales_;
};

/// The index that a step of a path names, if it is an integer.
std::optional<int32_t> parse_index(std::string_view step);

}  // namespace freshet::functions::json
