#include "functions/regex/characters.h"

#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "functions/text.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

struct CharacterClass {
  Text name;
  Text beyond_ascii;
};

constexpr CharacterClass kClasses[] = {
    {"alnum", R"(\pL\p{Nd}\p{Nl})"},
    {"alpha", R"(\pL\p{Nl})"},
    {"ascii", ""},
    {"blank", ""},
    {"cntrl", R"(\x{80}-\x{9f})"},
    {"digit", ""},
    {"graph", R"(\pL\pM\pN\pP\pS)"},
    {"lower", R"(\p{Ll})"},
    {"print", R"(\pL\pM\pN\pP\pS\p{Zs})"},
    {"punct", R"(\pP\pS)"},
    {"space", R"(\x{1680}\x{2000}-\x{2006}\x{2008}-\x{200a}\x{2028}\x{2029}\x{205f}\x{3000})"},
    {"upper", R"(\p{Lu})"},
    {"word", R"(\pL\p{Nd}\p{Nl})"},
    {"xdigit", ""}};

/// As they stand inside brackets.
std::string members_of(Text name, const RegexOptions& options) {
  const auto* found = std::ranges::find(kClasses, name, &CharacterClass::name);
  if (found == std::end(kClasses)) throw invalid_regex("invalid character class");
  return fmt::format("[:{}:]{}", name, options.ascii_text ? "" : found->beyond_ascii);
}

/// The class of \d, \s or \w, in either case.
Text shorthand_class(char letter) {
  return to_lower(letter) == 'd' ? "digit" : to_lower(letter) == 's' ? "space" : to_lower(letter) == 'w' ? "word" : "";
}

Error invalid_escape() { return invalid_regex("invalid escape \\ sequence"); }

uint32_t take_number(Scanner& scanner, int base, size_t least_digits, size_t most_digits) {
  const Text digits = scanner.rest().substr(0, most_digits);
  uint32_t code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, base);
  if (error != std::errc() || scanner.take(end - digits.begin()).size() < least_digits || code > 0x10ffff)
    throw invalid_escape();
  return code;
}

/// After the backslash.
uint32_t take_escaped_character(Scanner& scanner) {
  constexpr Text kLetters = "abBefnrtv";
  constexpr Text kMeanings = "\a\b\\\x1b\f\n\r\t\v";
  if (scanner.done()) throw invalid_escape();
  const char next = scanner.peek();
  if (!is_letter(next) && !is_digit(next)) return take_code_point(scanner);
  if (next == '0' || (is_digit(next) && is_digit(scanner.peek(1)) && is_digit(scanner.peek(2)))) {
    return take_number(scanner, 8, 1, 3);
  }
  if (is_digit(next)) {
    throw unsupported("a back-reference in a regular expression",
                      "Capture both parts with regexp_match, and compare them.");
  }
  scanner.take(1);
  if (const size_t at = kLetters.find(next); at != Text::npos) return kMeanings[at];
  if (next == 'c' && !scanner.done()) return take_code_point(scanner) & 31;
  if (next == 'u') return take_number(scanner, 16, 4, 4);
  if (next == 'U') return take_number(scanner, 16, 8, 8);
  if (next == 'x') return take_number(scanner, 16, 1, Text::npos);
  throw invalid_escape();
}

Error unbalanced_brackets() { return invalid_regex("brackets [] not balanced"); }

/// The name in [:name:], [.name.] or [=name=].
Text take_bracketed_name(Scanner& scanner) {
  const char closing[] = {scanner.take(2)[1], ']'};
  const size_t size = scanner.rest().find(Text(closing, 2));
  if (size == Text::npos) throw unbalanced_brackets();
  return scanner.take(size + 2).substr(0, size);
}

/// Inside brackets. None if a class comes next.
std::optional<uint32_t> take_member(Scanner& scanner) {
  if (scanner.done()) throw unbalanced_brackets();
  if (scanner.rest().starts_with("[:") || (scanner.peek() == '\\' && !shorthand_class(scanner.peek(1)).empty())) {
    return std::nullopt;
  }
  if (scanner.rest().starts_with("[.") || scanner.rest().starts_with("[=")) {
    const Text name = take_bracketed_name(scanner);
    if (count_characters(name) != 1) throw unsupported("a named collating element", "Write the character itself.");
    return code_point_of(name);
  }
  return scanner.accept('\\') ? take_escaped_character(scanner) : take_code_point(scanner);
}

}  // namespace

Error invalid_regex(Text reason) {
  return {sqlstate::kInvalidRegularExpression, fmt::format("invalid regular expression: {}", reason)};
}

std::string regex_literal(uint32_t code) {
  const auto c = static_cast<char>(code);
  return code < 0x80 && (is_letter(c) || is_digit(c)) ? std::string(1, c) : fmt::format("\\x{{{:x}}}", code);
}

uint32_t take_code_point(Scanner& scanner) {
  return code_point_of(scanner.take(first_character(scanner.rest()).size()));
}

std::string translate_escape(Scanner& scanner, const RegexOptions& options) {
  const char letter = scanner.peek();
  if (shorthand_class(letter).empty()) return regex_literal(take_escaped_character(scanner));
  scanner.take(1);
  return fmt::format("[{}{}]", letter == to_lower(letter) ? "" : "^", members_of(shorthand_class(letter), options));
}

std::string translate_brackets(Scanner& scanner, const RegexOptions& options) {
  const bool negated = scanner.accept('^');
  std::string members;
  std::string lacking;  // The members of the class of \D, \S or \W, whose complement RE2 cannot put in brackets.
  do {
    const std::optional<uint32_t> first = take_member(scanner);
    if (first) {
      members += regex_literal(*first);
    } else if (!scanner.accept('\\')) {
      members += members_of(take_bracketed_name(scanner), options);
    } else if (const char letter = scanner.take(1)[0]; letter == to_lower(letter)) {
      members += members_of(shorthand_class(letter), options);
    } else if (negated || options.ascii_text) {
      members += fmt::format("[:^{}:]", shorthand_class(letter));
    } else {
      lacking += fmt::format("|[^{}]", members_of(shorthand_class(letter), options));
    }
    if (scanner.peek() != '-' || scanner.peek(1) == ']') continue;
    scanner.take(1);
    const std::optional<uint32_t> last = take_member(scanner);
    if (!first || !last || *last < *first || (scanner.peek() == '-' && scanner.peek(1) != ']')) {
      throw invalid_regex("invalid character range");
    }
    members += '-' + regex_literal(*last);
  } while (!scanner.accept(']'));
  if (negated) return fmt::format("[^{}{}]", members, options.stops_at_newline ? "\\n" : "");
  if (lacking.empty()) return '[' + members + ']';
  return members.empty() ? "(?:" + lacking.substr(1) + ')' : fmt::format("(?:[{}]{})", members, lacking);
}

}  // namespace freshet::functions
