#pragma once

// What reading needs to know of a .proto file, with none of libprotobuf's headers.

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/type.h"
#include "formats/protobuf/wire.h"
#include "formats/schema_registry.h"

namespace freshet::protobuf {

/// In the order of descriptor.proto. Unresolved is a type from an import that is not at hand.
enum class Kind : uint8_t {
  Unresolved,
  Double,
  Float,
  Int64,
  UInt64,
  Int32,
  Fixed64,
  Fixed32,
  Bool,
  String,
  Group,
  Message,
  Bytes,
  UInt32,
  Enum,
  SFixed32,
  SFixed64,
  SInt32,
  SInt64,
};

/// Messages that stand for something other than their fields.
enum class Meaning : uint8_t { None, Timestamp, Duration, Date, TimeOfDay, Decimal, Wrapper, JsonValue };

struct MessageType;

struct FieldType {
  /// What it is where a message lacks it.
  enum class Absence : uint8_t { Null, Default, Empty, Error };

  bool is_repeated() const { return absence == Absence::Empty; }
  WireType wire_type() const;

  uint32_t number = 0;
  Kind kind = Kind::Unresolved;
  std::string description;  ///< Of one value, for messages.
  Absence absence = Absence::Null;
  uint64_t default_bits = 0;
  std::string default_bytes;
  std::optional<uint32_t> oneof;
  bool is_map = false;
  const MessageType* message = nullptr;                     ///< Also of a group, and of a map's entries.
  const std::map<int32_t, std::string>* symbols = nullptr;  ///< Of an enum.
};

struct MessageType {
  /// Where the field with a number is, if there is one.
  std::optional<size_t> find(uint32_t number) const;

  std::string name;  ///< With its package.
  Meaning meaning = Meaning::None;
  std::vector<FieldType> fields;                ///< By number.
  std::vector<std::vector<std::string>> names;  ///< For each field: its name, and that in JSON.
  size_t oneofs = 0;
  std::vector<const MessageType*> nested;  ///< Those that the text declares inside it, in order.
};

class ParsedSchema {
 public:
  /// Throws unless the text and its references are valid.
  explicit ParsedSchema(const RegisteredSchema& schema);
  ParsedSchema(const ParsedSchema&) = delete;

  /// Those at the top of the file, in order.
  const std::vector<const MessageType*>& messages() const { return top_; }

 private:
  class Translator;

  std::deque<MessageType> messages_;
  std::deque<std::map<int32_t, std::string>> enums_;
  std::vector<const MessageType*> top_;
};

}  // namespace freshet::protobuf
