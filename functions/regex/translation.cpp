#include "functions/regex/translation.h"

#include <fmt/core.h>

#include <optional>

#include "functions/regex/characters.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

constexpr size_t kMaxPatternSize = 32'768;
constexpr int kMaxDepth = 100;
constexpr int64_t kMaxRepetitions = 255;

/// Follows each greedy quantifier until the translation is whole. Nothing else translates to this character.
constexpr char kGreedyMark = '~';

/// Which matches a part of a pattern prefers. A sequence follows the first of its parts that cares.
enum class Preference : uint8_t { None, Longest, Shortest };

struct Part {
  std::string text;
  Preference preference = Preference::None;
  bool repeatable = true;
};

std::string made_lazy(std::string text) {
  std::ranges::replace(text, kGreedyMark, '?');
  return text;
}

class Translator {
 public:
  Translator(Text pattern, RegexOptions options) : scanner_(pattern), options_(options) {}

  TranslatedRegex translate() {
    read_prefixes();
    Part whole;
    while (options_.literal && !scanner_.done()) whole.text += regex_literal(take_code_point(scanner_));
    if (!options_.literal) whole = alternatives(0);
    if (!scanner_.done()) throw invalid_regex("parentheses () not balanced");
    whole.text.insert(0, fmt::format("(?{}{}{}s)", options_.ignore_case ? "i" : "", options_.line_anchors ? "m" : "",
                                     options_.stops_at_newline ? "-" : ""));
    TranslatedRegex result{whole.text, whole.preference == Preference::Shortest ? made_lazy(whole.text) : ""};
    std::erase(result.pattern, kGreedyMark);
    return result;
  }

 private:
  bool accept(Text text) { return scanner_.rest().starts_with(text) && !scanner_.take(text.size()).empty(); }

  void read_prefixes() {
    if (options_.literal || (options_.literal = accept("***="))) return;
    accept("***:");
    if (!is_letter(scanner_.peek(2)) || !accept("(?")) return;
    const auto set = [&](char flag) { return options_.set(flag); };
    if (!std::ranges::all_of(scanner_.letters(), set) || !accept(")")) throw invalid_regex("invalid embedded option");
  }

  void skip_comments() {
    for (;;) {
      if (options_.expanded) scanner_.take_while(is_space);
      const char end = accept("(?#") ? ')' : options_.expanded && accept("#") ? '\n' : '\0';
      if (end == '\0') return;
      scanner_.take_while([&](char c) { return c != end; });
      scanner_.take(1);
    }
  }

  Part alternatives(int depth) {
    if (depth > kMaxDepth) throw invalid_regex(fmt::format("parentheses nest more than {} deep", kMaxDepth));
    Part result = sequence(depth);
    while (accept("|")) {
      result.text += '|' + sequence(depth).text;
      result.preference = Preference::Longest;
    }
    return result;
  }

  Part sequence(int depth) {
    Part result;
    for (skip_comments(); !scanner_.done() && scanner_.peek() != '|' && scanner_.peek() != ')'; skip_comments()) {
      Part part = atom(depth);
      skip_comments();
      if (part.repeatable && at_quantifier()) quantify(part);
      result.text += part.text;
      if (result.preference == Preference::None) result.preference = part.preference;
    }
    return result;
  }

  bool at_quantifier() const {
    const char next = scanner_.peek();
    return next == '*' || next == '+' || next == '?' || (next == '{' && is_digit(scanner_.peek(1)));
  }

  Part atom(int depth) {
    if (at_quantifier()) throw invalid_regex("quantifier operand invalid");
    if (accept("(?=") || accept("(?!") || accept("(?<=") || accept("(?<!")) {
      throw unsupported("lookahead or lookbehind in a regular expression",
                        "Match the surroundings too and capture the part that you need, or combine several tests.");
    }
    if (accept("\\m") || accept("\\M") || accept("[[:<:]]") || accept("[[:>:]]")) {
      throw unsupported("a constraint for only the start or only the end of a word", "Use \\y, which matches at both.");
    }
    static constexpr std::pair<Text, Text> kConstraints[] = {{"^", "^"},     {"$", "$"},     {"\\A", "\\A"},
                                                             {"\\Z", "\\z"}, {"\\y", "\\b"}, {"\\Y", "\\B"}};
    for (const auto& [written, translated] : kConstraints) {
      if (accept(written)) return {.text = std::string(translated), .repeatable = false};
    }
    if (accept("(")) {
      const Text opening = accept("?:") ? "(?:" : "(";
      const Part inner = alternatives(depth + 1);
      if (!accept(")")) throw invalid_regex("parentheses () not balanced");
      return {fmt::format("{}{})", opening, inner.text), inner.preference};
    }
    if (accept(".")) return {"."};
    if (accept("[")) return {translate_brackets(scanner_, options_)};
    return {accept("\\") ? translate_escape(scanner_, options_) : regex_literal(take_code_point(scanner_))};
  }

  void quantify(Part& part) {
    std::string quantifier(scanner_.take(1));
    bool exact = false;
    if (quantifier == "{") {
      const int64_t least = saturated_value(scanner_.digits());
      exact = !accept(",");
      const Text most = scanner_.digits();
      if (scanner_.done()) throw invalid_regex("braces {} not balanced");
      const int64_t greatest = most.empty() ? least : saturated_value(most);
      if (!accept("}") || greatest < least || greatest > kMaxRepetitions)
        throw invalid_regex("invalid repetition count(s)");
      quantifier = fmt::format("{{{},{}}}", least, exact || !most.empty() ? std::to_string(greatest) : "");
    }
    const bool lazy = accept("?");
    if (!exact) part.preference = lazy ? Preference::Shortest : Preference::Longest;
    // {1,1}? serves only to make a group take as little as it can.
    if (lazy && !exact && quantifier == "{1,1}") part.text = made_lazy(std::move(part.text));
    part.text += quantifier + (lazy ? '?' : kGreedyMark);
  }

  Scanner scanner_;
  RegexOptions options_;
};

}  // namespace

bool RegexOptions::set(char flag) {
  if (flag == 'b' || flag == 'e') {
    throw unsupported("POSIX basic or extended syntax",
                      "Leave out the flag, and write an advanced regular expression.");
  }
  if (flag == 'c' || flag == 'i') {
    ignore_case = flag == 'i';
  } else if (flag == 't' || flag == 'x') {
    expanded = flag == 'x';
  } else if (flag == 'q') {
    literal = true;
  } else if (Text("mnpsw").find(flag) != Text::npos) {
    stops_at_newline = flag != 's' && flag != 'w';
    line_anchors = flag != 's' && flag != 'p';
  } else {
    return false;
  }
  return true;
}

TranslatedRegex translate_regex(Text pattern, RegexOptions options) {
  if (pattern.size() > kMaxPatternSize) throw invalid_regex(fmt::format("it is longer than {} bytes", kMaxPatternSize));
  return Translator(pattern, options).translate();
}

}  // namespace freshet::functions
