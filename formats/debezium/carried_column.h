#pragma once

#include <optional>

#include "common/batch.h"

namespace freshet {

/// How a column's values come in Debezium's events. A document is a string there, and any long value that an update
/// left alone is a placeholder that need not fit the column. So some types are decoded as text first.
class CarriedColumn {
 public:
  explicit CarriedColumn(Type type);

  /// The type to decode.
  Type carrier() const { return carrier_; }

  bool is_placeholder(const Column& carried, size_t row) const;

  /// Throws if the value does not suit the column.
  void deliver(const Column& carried, size_t row, const Column& to, size_t to_row, Arena& arena) const;

 private:
  Type carrier_;
  std::optional<Value> placeholder_;
};

}  // namespace freshet
