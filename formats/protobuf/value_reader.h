#pragma once

#include <array>

#include "formats/protobuf/split_message.h"

namespace freshet::protobuf {

/// Whether values of `field` could go into `to`.
bool suits(const FieldType& field, const typed::Destination& to);

/// Room for the message that is being read at each depth. Kept between records, so that few of them allocate.
using SplitMessages = std::array<SplitMessage, typed::Reading::kMaxDepth + 1>;

/// Turns the occurrences of fields into datums. Throws if they are malformed.
struct ValueReader {
  /// Calls `use` with the message that `parts` make up.
  decltype(auto) open(const MessageType& type, Occurrences parts, const auto& use) {
    const typed::Reading::Level level(reading);
    SplitMessage& message = room[reading.depth()];
    message.split(type, parts, reading);
    return use(std::as_const(message));
  }

  /// `field` suits `to`. It may have no occurrence.
  typed::Element read(const FieldType& field, Occurrences values, const typed::Destination& to);

  typed::Reading& reading;
  SplitMessages& room;

 private:
  typed::Element read_one(const FieldType& field, Occurrences values, const typed::Destination& to);
  typed::Scalar scalar(const FieldType& field, Occurrences values);
  void for_each_element(const FieldType& field, Occurrences values, const auto& use);

  void append_json(std::string& out, const FieldType& field, Occurrences values);
  void append_one(std::string& out, const FieldType& field, Occurrences values);
  void append_message(std::string& out, const SplitMessage& message);
  void append_entry(std::string& out, const SplitMessage& entry);
};

}  // namespace freshet::protobuf
