// CHARACTER(n). Most functions take it as text, which drops the padding; those here see it.

#include "functions/text/padded.h"

#include <algorithm>
#include <array>

#include "functions/builtins.h"
#include "functions/failures.h"
#include "functions/text.h"

namespace freshet::functions {
namespace {

Result<Bpchar> fit(CallContext& context, const Bpchar& value, int32_t length) {
  return pad_text(context, value.contents(), length);
}

Result<Bpchar> truncate(CallContext& context, const Bpchar& value, int32_t length) {
  return pad_text(context, first_characters(value.contents(), static_cast<size_t>(length)), length);
}

int32_t octet_length(const Bpchar& value) { return static_cast<int32_t>(value.contents().size()); }

struct Matcher {
  std::string_view name;
  size_t arity;
};
constexpr std::array<Matcher, 8> kMatchers{
    {{"~~", 2}, {"~~", 3}, {"~~*", 2}, {"~~*", 3}, {"~", 2}, {"~*", 2}, {"!~", 2}, {"!~*", 2}}};
constexpr std::array kTexts{TypeId::Text, TypeId::Text, TypeId::Text};
constexpr std::array kPaddedAndTexts{TypeId::Bpchar, TypeId::Text, TypeId::Text};

/// Calls the operator for text, with the padding left on.
template <size_t kIndex>
Outcome match_padded(CallContext& context, void* result, const void* const* arguments) noexcept {
  constexpr Matcher kMatcher = kMatchers[kIndex];
  static const ScalarCall kForText = find_function(kMatcher.name, std::span(kTexts).first(kMatcher.arity))->call;
  const String text(static_cast<const Composite*>(arguments[0])->contents());
  const std::array<const void*, 3> passed{&text, arguments[1], arguments[kMatcher.arity - 1]};
  return kForText(context, result, passed.data());
}

template <size_t... I>
void add_matchers(Registry& registry, std::index_sequence<I...>) {
  (registry.add(kMatchers[I].name,
                {std::span(kPaddedAndTexts).first(kMatchers[I].arity), {TypeId::Bool, true}, match_padded<I>}),
   ...);
}

}  // namespace

Result<Bpchar> pad_text(CallContext& context, std::string_view text, int32_t length) {
  const std::string_view key = text.substr(0, text.find_last_not_of(' ') + 1);
  size_t spaces = text.size() - key.size();
  if (length != Type::kUnconstrained) {
    const size_t characters = count_characters(key);
    if (std::cmp_greater(characters, length)) {
      return fail(context, sqlstate::kStringDataRightTruncation,
                  "value too long for type " + Type(TypeId::Bpchar, length).name());
    }
    spaces = static_cast<size_t>(length) - characters;
  }
  const size_t size = key.size() + spaces + sizeof(uint32_t);
  const auto [room, outcome] = allocate_text(context, size);
  if (outcome == Outcome::Failed) return outcome;
  store(std::fill_n(std::ranges::copy(key, room).out, spaces, ' '), static_cast<uint32_t>(key.size()));
  return Bpchar{Composite({room, size})};
}

void register_padded_text(Registry& registry) {
  registry.add<fit>("$fit");
  registry.add<truncate>("$truncate");
  registry.add<octet_length>("octet_length");
  add_matchers(registry, std::make_index_sequence<kMatchers.size()>());
}

}  // namespace freshet::functions
