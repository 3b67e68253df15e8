#pragma once

#include <deque>
#include <string>
#include <vector>

#include "formats/epoch.h"
#include "formats/schema_registry.h"

namespace freshet::avro {

/// How a value lies in a record.
enum class Kind : uint8_t {
  Null,
  Boolean,
  Int,
  Long,
  Float,
  Double,
  Bytes,
  String,
  Fixed,
  Enum,
  Array,
  Map,
  Union,
  Record
};

/// A type in a schema. Named types may contain themselves.
struct Node {
  /// The only branch of a union but null, or else the node itself.
  const Node& without_null() const;

  Kind kind = Kind::Null;
  std::string description;  ///< For messages: "long", "timestamp-millis", "record shop.Order".

  /// The SQL type that holds its values, with logical types taken into account. Unknown if it has parts, or is null.
  TypeId meaning = TypeId::Unknown;
  TimeUnit unit = TimeUnit::Undeclared;  ///< Of an int or long that is a time.
  int32_t scale = 0;                     ///< Of a decimal.
  size_t size = 0;                       ///< Of a fixed.

  std::vector<const Node*> parts;               ///< Fields, branches, or the one type of items or values.
  std::vector<std::vector<std::string>> names;  ///< For each field: its name, then its aliases.
  std::vector<std::string> symbols;
};

class ParsedSchema {
 public:
  /// Throws unless the schema is valid as far as reading goes. Defaults are not looked at.
  explicit ParsedSchema(const RegisteredSchema& schema);
  ParsedSchema(const ParsedSchema&) = delete;

  const Node& root() const { return *root_; }

 private:
  std::deque<Node> nodes_;
  const Node* root_;
};

}  // namespace freshet::avro
