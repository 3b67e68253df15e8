#pragma once

// The binary form of definitions, plans and log records.
//
// A struct lists its members once, in `void fields(auto& archive) { archive(a, b); }`, or has `save(Writer&)` and
// `load(Reader&)`. Integers and enums are varints, strings and vectors have a count first, a variant has its index
// first, and a struct has its length in 4 bytes. Members that are missing at the end of a struct keep their defaults,
// so adding members, enumerators and alternatives at the end leaves old data readable.

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

namespace freshet {

inline void put_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(static_cast<char>(value | 0x80));
  out.push_back(static_cast<char>(value));
}
constexpr uint64_t zigzag(int64_t value) {
  return static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(value >> 63);
}
constexpr int64_t unzigzag(uint64_t value) { return static_cast<int64_t>(value >> 1 ^ (0 - (value & 1))); }

template <class T>
concept ArchivedAsInteger = std::is_integral_v<T> || std::is_enum_v<T>;

class Writer {
 public:
  explicit Writer(std::string& out) : out_(out) {}

  void operator()(const auto&... values) { (write(values), ...); }

 private:
  void write(ArchivedAsInteger auto value) { put_varint(out_, zigzag(static_cast<int64_t>(value))); }
  void write(const std::string& text) {
    put_varint(out_, text.size());
    out_ += text;
  }
  template <class T>
  void write(const std::vector<T>& items) {
    put_varint(out_, items.size());
    for (const T& item : items) write(item);
  }
  template <class T>
  void write(const std::optional<T>& item) {
    write(item.has_value());
    if (item) write(*item);
  }
  template <class... Ts>
  void write(const std::variant<Ts...>& item) {
    put_varint(out_, item.index());
    std::visit([this](const auto& alternative) { this->write(alternative); }, item);
  }
  template <class T>
    requires std::is_class_v<T>
  void write(const T& item) {
    const size_t start = out_.size();
    out_.append(sizeof(uint32_t), '\0');
    if constexpr (requires { item.save(*this); }) {
      item.save(*this);
    } else {
      const_cast<T&>(item).fields(*this);  // One list of members serves both directions.
    }
    const auto length = static_cast<uint32_t>(out_.size() - start - sizeof(uint32_t));
    std::memcpy(out_.data() + start, &length, sizeof length);
  }

  std::string& out_;
};

/// Throws XX001 on bytes that no Writer wrote.
class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  void operator()(auto&... values) { ((at_end() ? void() : read(values)), ...); }

  bool at_end() const { return rest_.empty(); }
  std::string_view rest() const { return rest_; }
  uint64_t varint();
  std::string_view bytes(size_t count);
  [[noreturn]] static void corrupt();

 private:
  template <ArchivedAsInteger T>
  void read(T& value) {
    value = static_cast<T>(unzigzag(varint()));
  }
  void read(std::string& text) { text = bytes(varint()); }
  template <class T>
  void read(std::vector<T>& items) {
    items.clear();
    for (uint64_t count = varint(); count > 0; --count) read(items.emplace_back());
  }
  template <class T>
  void read(std::optional<T>& item) {
    item.reset();
    if (varint() != 0) read(item.emplace());
  }
  template <class... Ts>
  void read(std::variant<Ts...>& item) {
    uint64_t index = varint();
    if (!((index-- == 0 && (read(item.template emplace<Ts>()), true)) || ...)) corrupt();
  }
  template <class T>
    requires std::is_class_v<T>
  void read(T& item) {
    uint32_t length = 0;
    std::memcpy(&length, bytes(sizeof length).data(), sizeof length);
    Reader members(bytes(length));
    if constexpr (requires { item.load(members); }) {
      item.load(members);
    } else {
      item.fields(members);
    }
  }

  std::string_view rest_;
};

std::string to_bytes(const auto&... values) {
  std::string bytes;
  Writer{bytes}(values...);
  return bytes;
}

template <class T>
T from_bytes(std::string_view bytes) {
  T value{};
  Reader{bytes}(value);
  return value;
}

}  // namespace freshet
