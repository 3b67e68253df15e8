// Functions that measure text, search it or return a part of it. Positions count characters from 1.

#include <algorithm>

#include "functions/builtins.h"
#include "functions/failures.h"
#include "functions/text.h"
#include "functions/text/occurrences.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

int32_t length(Text text) { return static_cast<int32_t>(count_characters(text)); }
int32_t octet_length(Text text) { return static_cast<int32_t>(text.size()); }
int32_t bit_length(Text text) { return 8 * octet_length(text); }
bool starts_with(Text text, Text prefix) { return text.starts_with(prefix); }

int32_t position(Text text, Text wanted) {
  const size_t at = find_text(text, wanted);
  return at == Text::npos ? 0 : length(text.substr(0, at)) + 1;
}

Text take(Text text, int64_t count) { return first_characters(text, static_cast<size_t>(std::max<int64_t>(count, 0))); }
Text drop(Text text, int64_t count) { return text.substr(take(text, count).size()); }

Text left(Text text, int32_t count) { return take(text, count >= 0 ? count : int64_t{length(text)} + count); }
Text right(Text text, int32_t count) { return drop(text, (count >= 0 ? length(text) : 0) - int64_t{count}); }
Text truncate(Text text, int32_t count) { return take(text, count); }
Text substring_from(Text text, int32_t start) { return drop(text, int64_t{start} - 1); }

Result<Text> substring(CallContext& context, Text text, int32_t start, int32_t count) {
  if (count < 0) return fail(context, sqlstate::kSubstringError, "negative substring length not allowed");
  return substring_from(take(text, int64_t{start} - 1 + count), start);
}

Result<Text> overlay(CallContext& context, Text text, Text replacement, int32_t start, int32_t count) {
  if (start <= 0) return fail(context, sqlstate::kSubstringError, "negative substring length not allowed");
  if (!fits<int32_t>(int64_t{start} + count)) return out_of_range(context, TypeId::Int32);
  const Result<Text> head = concatenate(context, take(text, start - 1), replacement);
  return head.failed() ? head : concatenate(context, head.value, substring_from(text, start + count));
}

Result<Text> overlay_in_place(CallContext& context, Text text, Text replacement, int32_t start) {
  return overlay(context, text, replacement, start, length(replacement));
}

/// A negative `field` counts from the end.
Result<Text> split_part(CallContext& context, Text text, Text separator, int32_t field) {
  if (field == 0) return fail(context, sqlstate::kInvalidParameterValue, "field position must not be zero");
  if (separator.empty()) return field == 1 || field == -1 ? text : Text();
  int64_t skipped = field > 0 ? field - 1 : static_cast<int64_t>(count_occurrences(text, separator)) + field + 1;
  if (skipped < 0) return Text();
  size_t begin = 0;
  size_t end = text.size();
  for_each_occurrence(text, separator, [&](size_t at) {
    if (skipped == 0) {
      end = at;
      return false;
    }
    begin = at + separator.size();
    --skipped;
    return true;
  });
  return skipped > 0 ? Text() : text.substr(begin, end - begin);
}

/// A field that equals `null_text`, if there is one, is NULL.
template <class... NullText>
Generator<std::optional<Text>> string_to_table(Text text, Text separator, NullText... null_text) {
  return [=, more = !text.empty()](CallContext&) mutable -> NextRow<std::optional<Text>> {
    if (!more) return std::nullopt;
    const Text field = separator.empty() ? text : text.substr(0, find_text(text, separator));
    more = field.size() < text.size();
    if (more) text.remove_prefix(field.size() + separator.size());
    return std::tuple(((field == null_text) || ...) ? std::nullopt : std::optional(field));
  };
}

Text last_character(Text text) {
  size_t start = text.size() - 1;
  while (start > 0 && is_utf8_continuation(text[start])) --start;
  return text.substr(start);
}

/// Answers in constant time however many characters it has.
class CharacterSet {
 public:
  explicit CharacterSet(Text characters) : characters_(characters) {
    if (characters.size() <= kMaxSearchedSize) return;
    members_.resize(kCodePoints);
    for (; !characters.empty(); characters.remove_prefix(first_character(characters).size())) {
      members_[code_point_of(first_character(characters))] = true;
    }
  }

  bool contains(Text character) const {
    return members_.empty() ? characters_.find(character) != Text::npos : members_[code_point_of(character)];
  }

 private:
  static constexpr size_t kMaxSearchedSize = 1024;
  static constexpr size_t kCodePoints = 0x110000;

  Text characters_;
  std::vector<bool> members_;
};

template <bool Start, bool End>
Text trim(Text text, Text characters) {
  const CharacterSet set(characters);
  while (Start && !text.empty() && set.contains(first_character(text)))
    text.remove_prefix(first_character(text).size());
  while (End && !text.empty() && set.contains(last_character(text))) text.remove_suffix(last_character(text).size());
  return text;
}

template <bool Start, bool End>
Text trim_blanks(Text text) {
  return trim<Start, End>(text, " ");
}

}  // namespace

void register_text_slicing(Registry& registry) {
  registry.add<length>("length");
  registry.add<octet_length>("octet_length");
  registry.add<starts_with>("starts_with");
  registry.add<starts_with>("^@");
  registry.add<bit_length>("bit_length");
  registry.add<overlay>("overlay");
  registry.add<overlay_in_place>("overlay");
  registry.add<position>("strpos");
  registry.add<left>("left");
  registry.add<right>("right");
  registry.add<substring>("substring");
  registry.add<substring_from>("substring");
  registry.add<substring>("substr");
  registry.add<substring_from>("substr");
  registry.add<split_part>("split_part");
  registry.add_set_function<string_to_table<>>("string_to_table");
  registry.add_set_function<string_to_table<Text>>("string_to_table");
  registry.add<trim<true, true>>("btrim");
  registry.add<trim_blanks<true, true>>("btrim");
  registry.add<trim<true, false>>("ltrim");
  registry.add<trim_blanks<true, false>>("ltrim");
  registry.add<trim<false, true>>("rtrim");
  registry.add<trim_blanks<false, true>>("rtrim");
  registry.add<fit_text>("$fit");
  registry.add<truncate>("$truncate");
  registry.alias("char_length", "length");
  registry.alias("character_length", "length");
  registry.alias("position", "strpos");
  registry.alias("trim", "btrim");
}

}  // namespace freshet::functions
