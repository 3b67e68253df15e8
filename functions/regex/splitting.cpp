// The functions that give several parts of a text, as an array or as rows.

#include <utility>

#include "functions/arrays/array.h"
#include "functions/defaults.h"
#include "functions/regex/search.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

void add_text(ArrayBuilder& array, std::optional<Text> text) {
  const String datum(text.value_or(""));
  array.add(text ? &datum : nullptr);
}

/// A pattern with no groups gives its whole match.
ArrayOf<String> groups_of(CallContext& context, RegexSearch& search) {
  ArrayBuilder array(TypeId::Text);
  for (size_t i = search.group_count() == 0 ? 0 : 1; i <= search.group_count(); ++i) add_text(array, search.group(i));
  return array.finish<String>(context);
}

/// The text between matches. An empty match does not count at either end, nor right after another.
class Splitter {
 public:
  Splitter(Text text, Text pattern, const RegexOptions& options) : text_(text), search_(text, pattern, options) {}

  std::optional<Text> next() {
    if (from_ == Text::npos) return std::nullopt;
    while (search_.next()) {
      if (search_.start() == text_.size() || search_.end() == from_) continue;
      const size_t start = std::exchange(from_, search_.end());
      return text_.substr(start, search_.start() - start);
    }
    return text_.substr(std::exchange(from_, Text::npos));
  }

 private:
  Text text_;
  RegexSearch search_;
  size_t from_ = 0;
};

constexpr auto kMatch = [](CallContext& context, Text text, Text pattern, Text flags = {}) {
  RegexSearch search(text, pattern, RegexFlags(flags).for_one_match("regexp_match"));
  return search.next() ? std::optional(groups_of(context, search)) : std::nullopt;
};

constexpr auto kSplitToArray = [](CallContext& context, Text text, Text pattern, Text flags = {}) {
  Splitter splitter(text, pattern, RegexFlags(flags).for_one_match("regexp_split_to_array"));
  ArrayBuilder array(TypeId::Text);
  while (const std::optional<Text> part = splitter.next()) add_text(array, part);
  return array.finish<String>(context);
};

// A view of a parameter lies in the call's argument, which outlives the rows.

template <class... Flags>
Generator<ArrayOf<String>> matches_as_rows(Text text, Text pattern, Flags... letters) {
  const RegexFlags flags{letters...};
  return [search = std::make_shared<RegexSearch>(text, pattern, flags.options), global = flags.global,
          more = true](CallContext& context) mutable -> NextRow<ArrayOf<String>> {
    if (!std::exchange(more, global) || !search->next()) return std::nullopt;
    return groups_of(context, *search);
  };
}

template <class... Flags>
Generator<Text> split_to_rows(Text text, Text pattern, Flags... letters) {
  const auto splitter =
      std::make_shared<Splitter>(text, pattern, RegexFlags{letters...}.for_one_match("regexp_split_to_table"));
  return [splitter](CallContext&) -> NextRow<Text> { return splitter->next(); };
}

}  // namespace

void register_regex_splitting(Registry& registry) {
  add_with_defaults<kMatch, Text, Text, Text>(registry, "regexp_match");
  add_with_defaults<kSplitToArray, Text, Text, Text>(registry, "regexp_split_to_array");
  registry.add_set_function<matches_as_rows<>>("regexp_matches");
  registry.add_set_function<matches_as_rows<Text>>("regexp_matches");
  registry.add_set_function<split_to_rows<>>("regexp_split_to_table");
  registry.add_set_function<split_to_rows<Text>>("regexp_split_to_table");
}

}  // namespace freshet::functions
