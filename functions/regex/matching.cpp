// The operators and functions that test for a match, find it or replace it.

#include <fmt/core.h>

#include <utility>

#include "functions/defaults.h"
#include "functions/regex/memo.h"
#include "functions/regex/search.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

Error invalid_parameter(Text name, int32_t value) {
  return {sqlstate::kInvalidParameterValue, fmt::format("invalid value for parameter \"{}\": {}", name, value)};
}

size_t at_least(int32_t least, Text name, int32_t value) {
  if (value < least) throw invalid_parameter(name, value);
  return static_cast<size_t>(value);
}

/// The byte offset of a position. It lies past the end if the position is more than one past the last character.
size_t offset_of(Text text, int32_t start) {
  const size_t skipped = at_least(1, "start", start) - 1;
  const Text before = first_characters(text, skipped);
  return before.size() + (skipped - count_characters(before));
}

/// What is asked of the memo. The number of a group is added to the last.
enum Variant : uint8_t { kMatches, kMatchesAnyCase, kGroup };

template <bool IgnoreCase, bool Wanted>
bool matches(Text text, Text pattern) {
  const auto search = [&] { return RegexSearch(text, pattern, {.ignore_case = IgnoreCase}).has_match(); };
  return (TextMemo::of_core().answer(pattern, IgnoreCase ? kMatchesAnyCase : kMatches, text, search) != 0) == Wanted;
}

constexpr auto kLike = [](CallContext&, Text text, Text pattern, Text flags = {}) {
  return RegexSearch(text, pattern, RegexFlags(flags).for_one_match("regexp_like")).has_match();
};

constexpr auto kCount = [](CallContext&, Text text, Text pattern, int32_t start = 1, Text flags = {}) {
  RegexSearch search(text, pattern, RegexFlags(flags).for_one_match("regexp_count"), offset_of(text, start));
  int32_t count = 0;
  while (search.next()) ++count;
  return count;
};

std::optional<Text> search_group(Text function, Text text, Text pattern, int32_t start, int32_t occurrence, Text flags,
                                 int32_t group) {
  size_t remaining = at_least(1, "n", occurrence);
  const size_t number = at_least(0, "subexpr", group);
  RegexSearch search(text, pattern, RegexFlags(flags).for_one_match(function), offset_of(text, start));
  for (; remaining > 0; --remaining) {
    if (!search.next()) return std::nullopt;
  }
  return search.group(number == 1 && search.group_count() == 0 ? 0 : number);
}

std::optional<Text> find_group(Text function, Text text, Text pattern, int32_t start, int32_t occurrence, Text flags,
                               int32_t group) {
  const auto search = [&] { return search_group(function, text, pattern, start, occurrence, flags, group); };
  if (start != 1 || occurrence != 1 || !flags.empty() || group < 0) return search();
  constexpr uint64_t kNone = UINT64_MAX;
  const uint64_t place = TextMemo::of_core().answer(pattern, kGroup + static_cast<uint32_t>(group), text, [&] {
    const std::optional<Text> found = search();
    return found ? static_cast<uint64_t>(found->data() - text.data()) << 32 | found->size() : kNone;
  });
  return place != kNone ? std::optional(text.substr(place >> 32, static_cast<uint32_t>(place))) : std::nullopt;
}

constexpr auto kSubstr = [](CallContext&, Text text, Text pattern, int32_t start = 1, int32_t occurrence = 1,
                            Text flags = {}, int32_t group = 0) {
  return find_group("regexp_substr", text, pattern, start, occurrence, flags, group);
};

constexpr auto kInstr = [](CallContext&, Text text, Text pattern, int32_t start = 1, int32_t occurrence = 1,
                           int32_t after = 0, Text flags = {}, int32_t group = 0) {
  if (after != 0 && after != 1) throw invalid_parameter("endoption", after);
  const std::optional<Text> found = find_group("regexp_instr", text, pattern, start, occurrence, flags, group);
  return found ? static_cast<int32_t>(count_characters({text.begin(), after == 1 ? found->end() : found->begin()})) + 1
               : 0;
};

std::optional<Text> substring(Text text, Text pattern) { return find_group("substring", text, pattern, 1, 1, {}, 1); }

/// \1 to \9 stand for groups, \& for the match and \\ for a backslash.
void append_replacement(std::string& out, Text replacement, RegexSearch& search) {
  for (size_t at = 0; (at = replacement.find('\\')) != Text::npos && at + 1 < replacement.size();) {
    const char next = replacement[at + 1];
    append_within_limit(out, replacement.substr(0, at));
    if (next == '&' || (next >= '1' && next <= '9')) {
      append_within_limit(out, search.group(next == '&' ? 0 : next - '0').value_or(""));
    } else {
      append_within_limit(out, replacement.substr(at, next == '\\' ? 1 : 2));
    }
    replacement.remove_prefix(at + 2);
  }
  append_within_limit(out, replacement);
}

/// Occurrence 0 is every one.
constexpr auto kReplaceNth = [](CallContext& context, Text text, Text pattern, Text replacement, int32_t start,
                                int32_t occurrence = 1, Text flags = {}) -> Result<Text> {
  const size_t wanted = at_least(0, "n", occurrence);
  RegexSearch search(text, pattern, RegexFlags(flags).options, offset_of(text, start));
  std::string out;
  size_t copied = 0;
  for (size_t number = 1; (wanted == 0 || number <= wanted) && search.next(); ++number) {
    if (number < wanted) continue;
    append_within_limit(out, text.substr(copied, search.start() - copied));
    append_replacement(out, replacement, search);
    copied = search.end();
  }
  return copied == 0 && out.empty() ? text : concatenate(context, out, text.substr(copied));
};

constexpr auto kReplace = [](CallContext& context, Text text, Text pattern, Text replacement, Text flags = {}) {
  return kReplaceNth(context, text, pattern, replacement, 1, RegexFlags(flags).global ? 0 : 1, flags);
};

/// The regular expression for a pattern of SIMILAR TO. The escape and a double quote mark off the part to capture.
constexpr auto kSimilarToRegex = [](CallContext& context, Text pattern, Text escape = "\\") {
  if (count_characters(escape) > 1) {
    throw Error(sqlstate::kInvalidEscapeSequence, "invalid escape string").with_hint("Give one character, or none.");
  }
  std::string out = "^(?:";
  int separators = 0;
  int bracket_depth = 0;
  size_t first_member = 0;  // Where in `out` a closing bracket would be a member.
  for (bool escaped = false; !pattern.empty();) {
    const Text next = first_character(pattern);
    pattern.remove_prefix(next.size());
    if (std::exchange(escaped, !escaped && next == escape)) {
      if (next != "\"" || bracket_depth > 0) {
        out.append("\\").append(next);
      } else if (++separators <= 2) {
        out += separators == 1 ? "){1,1}?(" : "){1,1}(?:";
      } else {
        throw Error("2200C", "SQL regular expression may not contain more than two escape-double-quote separators");
      }
    } else if (escaped) {
      continue;
    } else if (bracket_depth > 0 || next == "[") {
      if (next == "]" && out.size() > first_member) --bracket_depth;
      if (next == "[" && bracket_depth++ == 0) first_member = out.size() + (pattern.starts_with('^') ? 2 : 1);
      out += next == "\\" ? "\\\\" : next;
    } else {
      if (next.find_first_of("\\.^$") == 0) out += '\\';
      out += next == "%" ? ".*" : next == "_" ? "." : next == "(" ? "(?:" : next;
    }
  }
  return concatenate(context, out, ")$");
};

NullableResult<Text> substring_similar(CallContext& context, Text text, Text pattern, Text escape) {
  const Result<Text> regex = kSimilarToRegex(context, pattern, escape);
  if (regex.failed()) return regex;
  const std::optional<Text> found = substring(text, regex.value);
  if (!found) return Outcome::Null;
  return *found;
}

}  // namespace

void register_regex_matching(Registry& registry) {
  registry.add_throwing<matches<false, true>>("~");
  registry.add_throwing<matches<true, true>>("~*");
  registry.add_throwing<matches<false, false>>("!~");
  registry.add_throwing<matches<true, false>>("!~*");
  registry.add_throwing<substring>("substring");
  registry.add_throwing<substring_similar>("substring");
  add_with_defaults<kLike, Text, Text, Text>(registry, "regexp_like");
  add_with_defaults<kCount, Text, Text, int32_t, Text>(registry, "regexp_count");
  add_with_defaults<kSubstr, Text, Text, int32_t, int32_t, Text, int32_t>(registry, "regexp_substr");
  add_with_defaults<kInstr, Text, Text, int32_t, int32_t, int32_t, Text, int32_t>(registry, "regexp_instr");
  add_with_defaults<kReplace, Text, Text, Text, Text>(registry, "regexp_replace");
  add_with_defaults<kReplaceNth, Text, Text, Text, int32_t, int32_t, Text>(registry, "regexp_replace");
  add_with_defaults<kSimilarToRegex, Text, Text>(registry, "similar_to_escape");
}

}  // namespace freshet::functions
