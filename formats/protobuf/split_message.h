#pragma once

#include <span>
#include <vector>

#include "formats/protobuf/schema.h"
#include "formats/typed/reading.h"

namespace freshet::protobuf {

using Occurrences = std::span<const WireValue>;

/// A message, taken apart into the values that each field has on the wire. It can be used again and again.
class SplitMessage {
 public:
  /// The `parts` are merged, as those of a message that occurs several times are. Unknown fields are dropped, and so
  /// are all but the last member of a oneof. Throws if a value does not suit its field, or a required one is missing.
  void split(const MessageType& type, Occurrences parts, typed::Reading& reading);

  const MessageType& type() const { return *type_; }

  /// In their order on the wire.
  Occurrences operator[](size_t field) const { return values_[field]; }

  /// The last value of a field that is not a message, or else its default.
  WireValue last(size_t field) const;

 private:
  const MessageType* type_ = nullptr;
  std::vector<std::vector<WireValue>> values_;
  std::vector<size_t> chosen_;  ///< For each oneof, the field that came last.
};

}  // namespace freshet::protobuf
