#pragma once

#include "formats/avro/schema.h"
#include "formats/typed/bytes.h"
#include "formats/typed/reading.h"

namespace freshet::avro {

/// Whether some values of `type` could go into `to`.
bool suits(const Node& type, const typed::Destination& to);

/// Reads Avro's binary encoding. Each call consumes one value, and throws if that is malformed.
struct ValueReader {
  typed::Element read(const Node& type, const typed::Destination& to);

  void skip(const Node& type);

  /// Consumes just the number that says which branch of a union, or which symbol of an enum, is meant.
  size_t choice(size_t count);

  typed::Input input;
  typed::Reading& reading;

 private:
  typed::Scalar scalar(const Node& type);
  typed::Element array(const Node& type, const typed::Destination& to);
  void append_json(std::string& out, const Node& type);
  void for_each_item(const auto& read_item);
  int64_t number(Kind kind);
  std::string_view bytes();
};

}  // namespace freshet::avro
