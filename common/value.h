#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "common/datum.h"

namespace freshet {

class Reader;
class Writer;

/// One SQL value that owns its bytes, for constants and parameters. Rows on the data path live in batches.
class Value {
 public:
  Value() = default;

  /// The NULL of `type`.
  explicit Value(Type type) : type_(type) {}

  /// Copies the datum at `data`, which has the layout of `type`. A null pointer gives NULL.
  static Value copy_of(Type type, const void* data);

  template <class T>
  static Value of(Type type, const T& datum) {
    return copy_of(type, &datum);
  }
  static Value text(std::string_view text, Type type = TypeId::Text) { return of(type, String(text)); }

  Type type() const { return type_; }
  bool is_null() const { return null_; }

  /// The datum, or a null pointer for NULL.
  const void* data() const { return null_ ? nullptr : datum_; }

  template <class T>
  const T& as() const {
    return *reinterpret_cast<const T*>(datum_);
  }

  /// Identity rather than SQL equality: NULL is NULL, and 1.0 is not 1.00.
  bool operator==(const Value& other) const;

  void save(Writer& writer) const;
  void load(Reader& reader);

 private:
  Type type_;
  bool null_ = true;
  alignas(8) char datum_[sizeof(Decimal)] = {};
  std::shared_ptr<const std::string> long_text_;
};

}  // namespace freshet
