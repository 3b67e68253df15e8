#include "formats/json/json_tokens.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "common/ascii.h"
#include "common/utf8.h"
#include "formats/hints.h"
#include "functions/json/builder.h"

namespace freshet {
namespace {

static_assert(JsonTokens::kPadding >= simdjson::SIMDJSON_PADDING);

/// The list takes four bytes for each of the text's, so what a huge record needed is not kept.
constexpr size_t kUsualCapacity = size_t{128} << 10;
constexpr size_t kShownCharacters = 40;

Error bad_json(std::string_view problem, size_t offset) {
  return Error(sqlstate::kInvalidTextRepresentation, fmt::format("invalid JSON: {}", problem)).at(offset);
}

const uint8_t* bytes_of(const char* text) { return reinterpret_cast<const uint8_t*>(text); }

}  // namespace

bool is_json_number(std::string_view text) {
  size_t at = 0;
  const auto take = [&](char one, char other) {
    const bool found = at < text.size() && (text[at] == one || text[at] == other);
    at += found ? 1 : 0;
    return found;
  };
  const auto take_digits = [&] {
    const size_t start = at;
    while (at < text.size() && is_digit(text[at])) ++at;
    return at > start;
  };
  take('-', '-');
  if (!take('0', '0') && !take_digits()) return false;
  if (take('.', '.') && !take_digits()) return false;
  if (!take('e', 'E')) return at == text.size();
  take('+', '-');
  return take_digits() && at == text.size();
}

struct JsonTokens::Parser {
  std::unique_ptr<simdjson::internal::dom_parser_implementation> stages;
};

JsonTokens::JsonTokens() : parser_(std::make_unique<Parser>()) {}
JsonTokens::~JsonTokens() = default;

bool JsonTokens::index(std::string_view text) {
  auto& stages = parser_->stages;
  const size_t capacity = std::max(text.size(), kUsualCapacity);
  if ((!stages || stages->capacity() != capacity) &&
      simdjson::get_active_implementation()->create_dom_parser_implementation(capacity, 1, stages) !=
          simdjson::SUCCESS) {
    stages.reset();
    throw std::bad_alloc();
  }
  if (stages->stage1(bytes_of(text.data()), text.size(), simdjson::stage1_mode::regular) != simdjson::SUCCESS) {
    return false;
  }
  text_ = text.data();
  offsets_ = stages->structural_indexes.get();
  has_escapes_ = text.find('\\') != std::string_view::npos;
  return true;
}

Error JsonTokens::flaw_of(std::string_view record) {
  if (const std::optional<size_t> invalid = find_invalid_utf8(record)) {
    return invalid_utf8(record, *invalid).at(*invalid).with_hint(encoding_hint(record, record, *invalid));
  }
  size_t opened = 0;
  bool inside = false;
  for (size_t at = 0; at < record.size(); ++at) {
    if (record[at] == '"') {
      inside = !inside;
      opened = at;
    } else if (inside && static_cast<uint8_t>(record[at]) < ' ') {
      if (record[at] == '\n' || record[at] == '\r') break;
      return bad_json(fmt::format("a string holds the control character {:#04x} with no escape", int{record[at]}), at);
    } else if (record[at] == '\\') {
      ++at;
    }
  }
  return bad_json("a string is not closed on its line", opened);
}

std::string_view JsonTokens::value_text(Token token) const {
  const std::string_view last = text(skip(token) - 1);
  return {text_ + offset(token), last.data() + last.size()};
}

std::string_view JsonTokens::string(Token token, Arena& arena) const {
  const std::string_view quoted = text(token);
  const std::string_view inside = quoted.substr(1, quoted.size() - 2);
  if (!has_escapes_ || inside.find('\\') == std::string_view::npos) return inside;
  auto* const room = arena.allocate<uint8_t>(inside.size() + kPadding);
  const uint8_t* const end = parser_->stages->parse_string(bytes_of(inside.data()), room);
  if (end == nullptr) throw bad_json("a string has a wrong escape, or half of a surrogate pair", offset(token));
  const std::string_view plain(reinterpret_cast<const char*>(room), end - room);
  if (find_invalid_utf8(plain)) {
    throw Error(sqlstate::kUntranslatableCharacter, R"(text cannot hold \u0000, or half of a surrogate pair)")
        .at(offset(token));
  }
  return plain;
}

Token JsonTokens::skip(Token token, size_t depth) const {
  const char opening = first(token);
  if (opening == '"') return token + 1;
  if (opening == '{' || opening == '[') {
    if (depth == functions::json::kMaxDepth) throw functions::json::nested_too_deeply().at(offset(token));
    return opening == '{' ? for_each_member(token, [&](Token name) { return skip(name + 2, depth + 1); })
                          : for_each_element(token, [&](Token element) { return skip(element, depth + 1); });
  }
  const std::string_view word = text(token);
  if (word == "null" || word == "true" || word == "false" || is_json_number(word) || is_bare_non_finite(word)) {
    return token + 1;
  }
  fail(token, "a value");
}

void JsonTokens::fail(Token found, std::string_view expected) const {
  const std::string_view word = text(found);
  if (first(found) == kSeparator[1]) {
    throw bad_json(fmt::format("expected {}, but the record ends", expected), offset(found));
  }
  if (const std::optional<size_t> invalid = find_invalid_utf8(word)) {
    throw invalid_utf8(word, *invalid).at(offset(found));
  }
  const std::string_view quote = word.starts_with('"') ? "" : "\"";
  throw bad_json(
      fmt::format("expected {0}, but found {1}{2}{1}", expected, quote, first_characters(word, kShownCharacters)),
      offset(found));
}

}  // namespace freshet
