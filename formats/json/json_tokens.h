#pragma once

// JSON text as a list of tokens. simdjson's first stage finds them and checks the encoding, with the widest vectors
// that the processor has, over many records at a time. Its own readers are not used: the DOM turns numbers into
// doubles, and On Demand pays a set-up for each record and does not check what it skips.

#include <cstdint>
#include <memory>
#include <string_view>

#include "common/arena.h"
#include "common/error.h"

namespace freshet {

/// A position in the list.
using Token = uint32_t;

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

/// Whether all of `text` is a number in JSON's grammar.
bool is_json_number(std::string_view text);

/// No JSON, but what Python writes for such floats.
constexpr bool is_bare_non_finite(std::string_view text) {
  return text == "NaN" || text == "Infinity" || text == "-Infinity";
}

/// Errors thrown here have an offset into the text as their position.
class JsonTokens {
 public:
  /// Follows each record. No string can reach across it, and its one token fits nowhere in the grammar, so a walk over
  /// a broken record stops there.
  static constexpr std::string_view kSeparator = "\n\x1e\n";

  /// This many bytes after the text must be readable.
  static constexpr size_t kPadding = 64;

  JsonTokens();
  ~JsonTokens();

  /// `text` ends with a separator. False if it is not UTF-8, or a string is left open or has a control character.
  bool index(std::string_view text);

  /// Why index() refused a text of this one record.
  static Error flaw_of(std::string_view record);

  uint32_t offset(Token token) const { return offsets_[token]; }
  char first(Token token) const { return text_[offsets_[token]]; }
  bool has_escapes() const { return has_escapes_; }

  /// The bytes of one token, with its quotes if it is a string.
  std::string_view text(Token token) const {
    const char* const begin = text_ + offsets_[token];
    const char* end = text_ + offsets_[token + 1];
    while (end[-1] <= ' ' && is_json_space(end[-1])) --end;
    return {begin, static_cast<size_t>(end - begin)};
  }

  /// The bytes of a whole value.
  std::string_view value_text(Token token) const;

  /// What a string stands for. It lies in the text or the arena.
  std::string_view string(Token token, Arena& arena) const;

  /// Checks the value that starts here, inside `depth` containers, and returns the token after it.
  Token skip(Token token, size_t depth = 0) const;

  /// Calls `visit(element)`, which returns the token after that element. Returns the token after the array.
  [[gnu::always_inline]] Token for_each_element(Token array, const auto& visit) const {
    Token token = array + 1;
    if (first(token) == ']') return token + 1;
    for (;; ++token) {
      token = visit(token);
      if (first(token) == ']') return token + 1;
      if (first(token) != ',') fail(token, R"("," or "]")");
    }
  }

  /// The same with `visit(name)`. A member's value is two tokens after its name.
  [[gnu::always_inline]] Token for_each_member(Token object, const auto& visit) const {
    Token token = object + 1;
    if (first(token) == '}') return token + 1;
    for (;; ++token) {
      if (first(token) != '"') fail(token, "a name in double quotes");
      if (first(token + 1) != ':') fail(token + 1, R"(":")");
      token = visit(token);
      if (first(token) == '}') return token + 1;
      if (first(token) != ',') fail(token, R"("," or "}")");
    }
  }

  [[noreturn]] void fail(Token found, std::string_view expected) const;

 private:
  struct Parser;

  std::unique_ptr<Parser> parser_;
  const char* text_ = nullptr;
  const uint32_t* offsets_ = nullptr;
  bool has_escapes_ = false;
};

}  // namespace freshet
