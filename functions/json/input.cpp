// Reads JSON in two passes. The first checks the text and lists its values. The second writes them, now that it knows
// the size of each container and can put members in order, so no byte is moved once for each level around it.

#include <algorithm>
#include <charconv>
#include <vector>

#include "common/utf8.h"
#include "functions/json/builder.h"
#include "functions/json/json_text.h"
#include "functions/scanner.h"

namespace freshet::functions::json {
namespace {

constexpr size_t kMaxQuotedBytes = 40;

bool is_word_byte(char c) { return is_letter(c) || is_digit(c) || c == '_' || static_cast<uint8_t>(c) >= 0x80; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {}

  Jsonb parse(CallContext& context) {
    read_document();
    write(0);
    return builder_.finish(context);
  }

  void validate() {
    decodes_escapes_ = false;
    read_document();
  }

 private:
  /// A container is followed by its values, and in an object a string before each.
  struct Token {
    Kind kind;
    bool unescaped = false;  // The text is in unescaped_.
    uint32_t size = 0;       // Bytes of text, or children.
    uint32_t place = 0;      // Where the text starts, or the first token after the container.
  };

  char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  void skip_space() {
    while (peek() == ' ' || peek() == '\n' || peek() == '\r' || peek() == '\t') ++at_;
  }

  bool skip_digits() {
    const size_t start = at_;
    while (is_digit(peek())) ++at_;
    return at_ > start;
  }

  Error invalid(std::string detail) const {
    size_t end = std::min(at_ + 1, text_.size());
    while (end < text_.size() && is_utf8_continuation(text_[end])) ++end;
    const std::string_view before = text_.substr(0, at_);
    const size_t line_start = before.rfind('\n') + 1;
    size_t start = std::max(line_start, end - std::min(end, kMaxQuotedBytes));
    while (start < end && is_utf8_continuation(text_[start])) ++start;
    return Error(sqlstate::kInvalidTextRepresentation, "invalid input syntax for type json")
        .with_detail(std::move(detail))
        .with_context("JSON data, line " + std::to_string(1 + std::ranges::count(before, '\n')) + ": " +
                      (start > line_start ? "..." : "") + std::string(text_.substr(start, end - start)));
  }

  /// The word or sign at `start`, in quotes.
  std::string quoted(size_t start) const {
    size_t end = std::min(std::max(start + 1, at_), text_.size());
    while (end < text_.size() && is_word_byte(text_[end]) && (end <= at_ || is_word_byte(text_[start]))) ++end;
    return '"' + std::string(first_characters(text_.substr(start, end - start), kMaxQuotedBytes)) + '"';
  }

  Error expected(const std::string& what) const {
    if (at_ >= text_.size()) return invalid("The input string ended unexpectedly.");
    return invalid("Expected " + what + ", but found " + quoted(at_) + ".");
  }

  void add_token(Kind kind, size_t start, size_t end, bool unescaped = false) {
    tokens_.push_back({kind, unescaped, static_cast<uint32_t>(end - start), static_cast<uint32_t>(start)});
  }

  void read_document() {
    read_value(0);
    skip_space();
    if (at_ < text_.size()) throw expected("end of input");
  }

  void read_value(size_t depth) {
    skip_space();
    if (take('[')) return read_container(Kind::Array, ']', depth + 1);
    if (take('{')) return read_container(Kind::Object, '}', depth + 1);
    if (take('"')) return read_string();
    if (peek() == '-' || is_digit(peek())) return read_number();
    const size_t start = at_;
    while (is_word_byte(peek())) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    if (word.empty()) throw expected("JSON value");
    if (word != "null" && word != "true" && word != "false") throw invalid("Token " + quoted(start) + " is invalid.");
    add_token(word == "null" ? Kind::Null : Kind::Boolean, start, at_);
  }

  void read_container(Kind kind, char closer, size_t depth) {
    if (depth > kMaxDepth) throw nested_too_deeply();
    const size_t index = tokens_.size();
    tokens_.push_back({kind});
    skip_space();
    if (peek() != closer) {
      do {
        if (kind == Kind::Object) read_name();
        read_value(depth);
        ++tokens_[index].size;
        skip_space();
      } while (take(','));
    }
    if (!take(closer)) throw expected(std::string(R"("," or ")") + closer + '"');
    tokens_[index].place = static_cast<uint32_t>(tokens_.size());
  }

  void read_name() {
    skip_space();
    if (!take('"')) throw expected("string");
    read_string();
    skip_space();
    if (!take(':')) throw expected(R"(":")");
  }

  void read_number() {
    const size_t start = at_;
    take('-');
    bool good = take('0') || skip_digits();
    if (good && take('.')) good = skip_digits();
    if (good && (take('e') || take('E'))) {
      if (!take('+')) take('-');
      good = skip_digits();
    }
    if (!good || is_word_byte(peek())) throw invalid("Token " + quoted(start) + " is invalid.");
    add_token(Kind::Number, start, at_);
  }

  std::string_view take_plain_characters() {
    const size_t start = at_;
    while (static_cast<uint8_t>(peek()) >= ' ' && peek() != '"' && peek() != '\\') ++at_;
    return text_.substr(start, at_ - start);
  }

  void read_string() {
    const size_t start = at_;
    const std::string_view plain = take_plain_characters();
    if (take('"')) return add_token(Kind::String, start, at_ - 1);
    const size_t first = unescaped_.size();
    for (unescaped_ += plain; !take('"'); unescaped_ += take_plain_characters()) {
      if (at_ == text_.size()) throw expected("a quote");
      if (!take('\\')) throw invalid("Character with value " + std::to_string(int{peek()}) + " must be escaped.");
      read_escape();
    }
    add_token(Kind::String, first, unescaped_.size(), true);
  }

  void read_escape() {
    if (take('u')) return append_utf8(unescaped_, read_code_point());
    const size_t which = std::string_view(R"("\/bfnrt)").find(peek());
    if (which == std::string_view::npos) throw expected("an escape sequence");
    unescaped_ += "\"\\/\b\f\n\r\t"[which];
    ++at_;
  }

  uint32_t read_code_unit() {
    const std::string_view hex = text_.substr(at_, 4);
    uint32_t unit = 0;
    if (std::from_chars(hex.data(), hex.data() + hex.size(), unit, 16).ptr - hex.data() != 4) {
      throw invalid(R"("\u" must be followed by four hexadecimal digits.)");
    }
    at_ += 4;
    return unit;
  }

  uint32_t read_code_point() {
    const uint32_t unit = read_code_unit();
    if (!decodes_escapes_) return unit;
    if (unit == 0) {
      throw Error(sqlstate::kUntranslatableCharacter, "unsupported Unicode escape sequence")
          .with_detail(R"(\u0000 cannot be converted to text.)");
    }
    if (unit < 0xd800 || unit > 0xdfff) return unit;
    const uint32_t low = unit < 0xdc00 && take('\\') && take('u') ? read_code_unit() : 0;
    if (low < 0xdc00 || low > 0xdfff) throw invalid("Unicode low surrogate must follow a high surrogate.");
    return 0x10000 + ((unit - 0xd800) << 10 | (low - 0xdc00));
  }

  std::string_view text_of(const Token& token) const {
    return (token.unescaped ? std::string_view(unescaped_) : text_).substr(token.place, token.size);
  }

  size_t after(size_t index) const { return tokens_[index].kind >= Kind::Array ? tokens_[index].place : index + 1; }

  void write(size_t index) {
    const Token& token = tokens_[index];
    switch (token.kind) {
      case Kind::Null:
        return builder_.add_null();
      case Kind::Boolean:
        return builder_.add_boolean(text_of(token) == "true");
      case Kind::String:
        return builder_.add_string(text_of(token));
      case Kind::Number:
        return builder_.add_number(Number::parse(text_of(token)));
      case Kind::Array:
        builder_.open(Kind::Array, token.size);
        for (size_t i = index + 1; i < token.place; i = after(i)) write(i);
        return builder_.close();
      case Kind::Object:
        break;
    }
    std::vector<std::string_view> names(token.size);
    std::vector<size_t> values(token.size);
    for (size_t i = 0, next = index + 1; i < token.size; ++i, next = after(next + 1)) {
      names[i] = text_of(tokens_[next]);
      values[i] = next + 1;
    }
    builder_.add_object(names, [&](size_t i) { write(values[i]); });
  }

  std::string_view text_;
  size_t at_ = 0;
  bool decodes_escapes_ = true;
  std::vector<Token> tokens_;
  std::string unescaped_;
  Builder builder_;
};

}  // namespace

Jsonb parse(CallContext& context, std::string_view text) { return Parser(text).parse(context); }

void validate(std::string_view text) { Parser(text).validate(); }

}  // namespace freshet::functions::json
