// Functions that make new text.

#include <algorithm>

#include "functions/builtins.h"
#include "functions/text.h"
#include "functions/text/occurrences.h"

namespace freshet::functions {
namespace {

using Text = std::string_view;

char* copy(char* out, Text text) { return std::ranges::copy(text, out).out; }

/// Text of `size` bytes, which `write` fills.
Result<Text> build(CallContext& context, size_t size, auto&& write) {
  const auto [room, outcome] = allocate_text(context, size);
  if (outcome == Outcome::Failed) return outcome;
  if (size != 0) write(room);
  return Text(room, size);
}

size_t at_least_zero(int32_t count) { return static_cast<size_t>(std::max(count, 0)); }

template <LetterCase Case>
Result<Text> with_case(CallContext& context, Text text) {
  return change_case(context, text, Case);
}

Result<Text> repeat(CallContext& context, Text text, int32_t count) {
  return build(context, text.size() * at_least_zero(count), [&](char* out) {
    for (int32_t i = 0; i < count; ++i) out = copy(out, text);
  });
}

Result<Text> reverse(CallContext& context, Text text) {
  return build(context, text.size(), [&](char* out) {
    for (Text rest = text; !rest.empty();) {
      const Text character = first_character(rest);
      rest.remove_prefix(character.size());
      copy(out + rest.size(), character);
    }
  });
}

Result<Text> replace(CallContext& context, Text text, Text from, Text to) {
  const size_t count = from.empty() ? 0 : count_occurrences(text, from);
  if (count == 0) return text;
  return build(context, text.size() - count * from.size() + count * to.size(), [&](char* out) {
    size_t copied = 0;
    for_each_occurrence(text, from, [&](size_t at) {
      out = copy(copy(out, text.substr(copied, at - copied)), to);
      copied = at + from.size();
      return true;
    });
    copy(out, text.substr(copied));
  });
}

template <bool Left>
Result<Text> pad(CallContext& context, Text text, int32_t length, Text fill) {
  const Text kept = first_characters(text, at_least_zero(length));
  const size_t missing = at_least_zero(length) - count_characters(kept);
  if (missing == 0 || fill.empty()) return kept;
  const size_t fill_length = count_characters(fill);
  const size_t copies = missing / fill_length;
  const Text part = first_characters(fill, missing % fill_length);
  return build(context, kept.size() + copies * fill.size() + part.size(), [&](char* out) {
    if (!Left) out = copy(out, kept);
    for (size_t i = 0; i < copies; ++i) out = copy(out, fill);
    out = copy(out, part);
    if (Left) copy(out, kept);
  });
}

template <bool Left>
Result<Text> pad_with_spaces(CallContext& context, Text text, int32_t length) {
  return pad<Left>(context, text, length, " ");
}

}  // namespace

void register_text_building(Registry& registry) {
  registry.add<concatenate>("||");
  registry.add<with_case<LetterCase::Lower>>("lower");
  registry.add<with_case<LetterCase::Upper>>("upper");
  registry.add<with_case<LetterCase::Title>>("initcap");
  registry.add<repeat>("repeat");
  registry.add<reverse>("reverse");
  registry.add<replace>("replace");
  registry.add<pad<true>>("lpad");
  registry.add<pad_with_spaces<true>>("lpad");
  registry.add<pad<false>>("rpad");
  registry.add<pad_with_spaces<false>>("rpad");
}

}  // namespace freshet::functions
