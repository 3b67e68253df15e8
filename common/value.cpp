#include "common/value.h"

#include "common/archive.h"

namespace freshet {
namespace {

std::string_view bytes_of(const Value& value) {
  if (value.is_null()) return {};
  if (holds_bytes(value.type().layout())) return value.as<String>().view();
  return {static_cast<const char*>(value.data()), value.type().width()};
}

}  // namespace

Value Value::copy_of(Type type, const void* data) {
  Value value(type);
  if (data == nullptr) return value;
  value.null_ = false;
  std::memcpy(value.datum_, data, type.width());
  if (holds_bytes(type.layout()) && !value.as<String>().is_inline()) {
    value.long_text_ = std::make_shared<const std::string>(value.as<String>().view());
    new (value.datum_) String(*value.long_text_);
  }
  return value;
}

bool Value::operator==(const Value& other) const {
  return type_ == other.type_ && null_ == other.null_ && bytes_of(*this) == bytes_of(other);
}

void Value::save(Writer& writer) const { writer(type_, null_, std::string(bytes_of(*this))); }

void Value::load(Reader& reader) {
  std::string bytes;
  reader(type_, null_, bytes);
  if (null_) return;
  if (holds_bytes(type_.layout())) {
    *this = text(bytes, type_);
  } else if (bytes.size() == type_.width()) {
    *this = copy_of(type_, bytes.data());
  } else {
    Reader::corrupt();
  }
}

}  // namespace freshet
