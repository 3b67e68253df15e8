#pragma once

#include "formats/protobuf/split_message.h"

namespace freshet::protobuf {

/// The SQL type that holds one value of the field. Unknown for a message that stands for no scalar.
TypeId scalar_type(const FieldType& field);

/// For a field that is not a message. An enum gives its number.
typed::Scalar scalar_of(const FieldType& field, const WireValue& value);

/// For a message that has a scalar_type(), other than a wrapper.
typed::Scalar scalar_of(const SplitMessage& message);

}  // namespace freshet::protobuf
