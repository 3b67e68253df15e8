#include "planner/statements/options.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include "common/ascii.h"
#include "functions/text_form.h"
#include "planner/binder/context.h"

namespace freshet::planner {
namespace {

Error invalid_value(const ast::Option& option, std::string hint) {
  return error_at(option.value_position, sqlstate::kInvalidParameterValue, "invalid value for option \"{}\": \"{}\"",
                  option.name.text, text_of(option))
      .with_hint(std::move(hint));
}

Value parse_option(const ast::Option& option, TypeId type, const char* hint) {
  const std::string& text = text_of(option);
  try {
    return parse_value(type, text);
  } catch (const Error&) {
    throw invalid_value(option, hint);
  }
}

}  // namespace

void check_distinct(std::span<const ast::Option> options) {
  std::set<std::string_view> seen;
  for (const ast::Option& option : options) {
    if (seen.insert(option.name.text).second) continue;
    throw error_at(option.name.position, sqlstate::kSyntaxError, "option \"{}\" specified more than once",
                   option.name.text);
  }
}

const std::string& text_of(const ast::Option& option) {
  if (option.value) return *option.value;
  throw error_at(option.name.position, sqlstate::kSyntaxError, "{} requires a parameter", option.name.text);
}

bool boolean_of(const ast::Option& option) {
  if (!option.value && !option.star && option.columns.empty()) return true;
  return parse_option(option, TypeId::Bool, "Write true or false.").as<bool>();
}

size_t choice_of(const ast::Option& option, std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find(words, lower_case(text_of(option)));
  if (found != words.end()) return static_cast<size_t>(found - words.begin());
  std::string listed;
  for (const std::string_view word : words) listed += fmt::format("{}'{}'", listed.empty() ? "" : ", ", word);
  throw invalid_value(option, "The values are " + listed + ".");
}

int64_t duration_of(const ast::Option& option) {
  constexpr int64_t kLongest = 365'000 * kMicrosPerDay;
  const char* hint = "Write an interval from 0 to 1000 years, such as '90 seconds' or '7 days'.";
  const Int128 span = parse_option(option, TypeId::Interval, hint).as<Interval>().span();
  if (span < 0 || span > kLongest) throw invalid_value(option, hint);
  return static_cast<int64_t>(span);
}

int64_t positive_duration_of(const ast::Option& option) {
  if (const int64_t duration = duration_of(option); duration > 0) return duration;
  throw invalid_value(option, "Write an interval above 0, or leave the option out.");
}

int64_t count_of(const ast::Option& option) {
  const char* hint = "Write a whole number above 0.";
  if (const auto count = parse_option(option, TypeId::Int64, hint).as<int64_t>(); count > 0) return count;
  throw invalid_value(option, hint);
}

int64_t bytes_of(const ast::Option& option) {
  constexpr std::array<std::string_view, 5> kUnits = {"b", "kb", "mb", "gb", "tb"};
  const std::string text = lower_case(text_of(option));
  int64_t count = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
  std::string_view unit(end, text.data() + text.size());
  unit.remove_prefix(std::min(unit.find_first_not_of(' '), unit.size()));
  const auto* found = std::ranges::find(kUnits, unit.empty() ? "b" : unit);
  const auto shift = static_cast<int>(10 * (found - kUnits.begin()));
  if (failure != std::errc() || found == kUnits.end() || count < 0 || count > (INT64_MAX >> shift)) {
    throw invalid_value(option, "Write a whole number with the unit B, kB, MB, GB or TB, such as '10GB'.");
  }
  return count << shift;
}

Error unknown_option(const ast::Option& option, std::string_view known) {
  return error_at(option.name.position, sqlstate::kInvalidParameterValue, "unrecognized parameter \"{}\"",
                  option.name.text)
      .with_hint(std::string(known));
}

Error unsupported_option(const ast::Option& option, std::string hint) {
  return unsupported(fmt::format("option \"{}\"", option.name.text), std::move(hint)).at(option.name.position);
}

}  // namespace freshet::planner
