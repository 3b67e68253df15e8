#include "parser/spelling.h"

#include <algorithm>
#include <charconv>
#include <cstdint>

#include "common/ascii.h"
#include "common/error.h"
#include "common/utf8.h"

namespace freshet::syntax {
namespace {

/// Reads a '' or E'' token.
class StringReader {
 public:
  StringReader(std::string_view token, size_t position) : token_(token), position_(position) {}

  std::string read() && {
    const bool escapes = token_[0] != '\'';
    const size_t closing = token_.size() - 1;
    value_.reserve(closing);
    for (next_ = escapes ? 2 : 1; next_ < closing;) {
      const char c = token_[next_++];
      if (c == '\\' && escapes) {
        read_escape();
      } else if (c != '\'') {
        value_ += c;
      } else if (token_[next_] == '\'') {
        value_ += token_[next_++];
      } else {
        next_ = find_continuation(token_, next_) + 1;
      }
    }
    if (escapes) {
      if (const auto offset = find_invalid_utf8(value_)) throw invalid_utf8(value_, *offset).at(position_);
    }
    return std::move(value_);
  }

 private:
  void read_escape() {
    constexpr std::string_view kLetters = "bfnrt";
    constexpr std::string_view kControls = "\b\f\n\r\t";
    const char c = token_[next_];
    uint32_t code = 0;
    if (c == 'u' || c == 'U') {
      append_utf8(value_, read_character());
    } else if (read_digits(8, 3, code) > 0) {
      value_ += static_cast<char>(code);
    } else if (++next_; c == 'x' && read_digits(16, 2, code) > 0) {
      value_ += static_cast<char>(code);
    } else {
      const size_t control = kLetters.find(c);
      value_ += control == std::string_view::npos ? c : kControls[control];
    }
  }

  /// One \u or \U escape, or two that make a surrogate pair.
  uint32_t read_character() {
    const auto is_high = [](uint32_t code) { return code >> 10 == 0xd800 >> 10; };
    const auto is_low = [](uint32_t code) { return code >> 10 == 0xdc00 >> 10; };
    const size_t position = position_ + next_ - 1;
    uint32_t code = read_code_point();
    if (is_high(code) && token_[next_] == '\\' && to_lower(token_[next_ + 1]) == 'u') {
      ++next_;
      if (const uint32_t low = read_code_point(); is_low(low)) code = 0x10000 + ((code & 0x3ff) << 10) + (low & 0x3ff);
    }
    if (is_high(code) || is_low(code))
      throw Error(sqlstate::kSyntaxError, "invalid Unicode surrogate pair").at(position);
    if (code == 0 || code > 0x10ffff) throw Error(sqlstate::kSyntaxError, "invalid Unicode escape value").at(position);
    return code;
  }

  uint32_t read_code_point() {
    const size_t position = position_ + next_ - 1;
    const size_t digits = token_[next_++] == 'u' ? 4 : 8;
    uint32_t code = 0;
    if (read_digits(16, digits, code) != digits) {
      throw Error(sqlstate::kInvalidEscapeSequence, "invalid Unicode escape")
          .at(position)
          .with_hint("Unicode escapes must be \\uXXXX or \\UXXXXXXXX.");
    }
    return code;
  }

  /// Returns how many it took.
  size_t read_digits(int base, size_t most, uint32_t& value) {
    const std::string_view digits = token_.substr(next_, most);
    const size_t count = std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ptr - digits.data();
    next_ += count;
    return count;
  }

  std::string_view token_;
  size_t position_;
  size_t next_ = 0;
  std::string value_;
};

}  // namespace

std::string name_value(std::string_view token) {
  if (token[0] != '"') return lower_case(token);
  std::string name;
  for (size_t i = 1; i + 1 < token.size(); i += token[i] == '"' ? 2 : 1) name += token[i];
  return name;
}

std::string string_value(std::string_view token, size_t position) {
  if (token[0] == '$') {
    const size_t tag_size = token.find('$', 1) + 1;
    return std::string(token.substr(tag_size, token.size() - 2 * tag_size));
  }
  if (token[0] == '\'' && token.find('\'', 1) == token.size() - 1)
    return std::string(token.substr(1, token.size() - 2));
  return StringReader(token, position).read();
}

size_t find_continuation(std::string_view text, size_t offset) {
  bool line_broke = false;
  while (offset < text.size()) {
    if (is_space(text[offset])) {
      line_broke |= is_line_break(text[offset++]);
    } else if (text.substr(offset, 2) == "--") {
      offset = text.find_first_of("\r\n", offset);
    } else {
      return line_broke && text[offset] == '\'' ? offset : std::string_view::npos;
    }
  }
  return std::string_view::npos;
}

}  // namespace freshet::syntax
