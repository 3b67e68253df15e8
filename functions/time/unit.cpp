#include "functions/time/unit.h"

#include <array>

#include "functions/calendar.h"
#include "functions/failures.h"
#include "functions/scanner.h"

namespace freshet::functions {
namespace {

/// PostgreSQL reads only this much of a unit's name.
constexpr size_t kSignificantLetters = 10;

/// Names are looked up for every row, so they are compared as numbers. Zero is no name's key.
constexpr uint64_t key_of(std::string_view name) {
  uint64_t key = 0;
  for (const char c : name.substr(0, kSignificantLetters)) {
    if (!is_letter(c) && c != '_') return 0;
    key = key << 5 | (static_cast<uint64_t>(c) & 31);
  }
  return key;
}

struct Spelling {
  constexpr Spelling(std::string_view name, TimeUnit unit) : key(key_of(name)), unit(unit) {}

  uint64_t key;
  TimeUnit unit;
};

constexpr auto kSpellings = [] {
  using enum TimeUnit;
  // clang-format off
  auto spellings = std::to_array<Spelling>({
      {"microsecond", Microsecond}, {"us", Microsecond}, {"usec", Microsecond}, {"usecs", Microsecond},
      {"usecond", Microsecond}, {"useconds", Microsecond},
      {"millisecond", Millisecond}, {"ms", Millisecond}, {"msec", Millisecond}, {"msecs", Millisecond},
      {"msecond", Millisecond}, {"mseconds", Millisecond},
      {"second", Second}, {"seconds", Second}, {"s", Second}, {"sec", Second}, {"secs", Second},
      {"minute", Minute}, {"minutes", Minute}, {"m", Minute}, {"min", Minute}, {"mins", Minute},
      {"hour", Hour}, {"hours", Hour}, {"h", Hour}, {"hr", Hour}, {"hrs", Hour},
      {"day", Day}, {"days", Day}, {"d", Day},
      {"week", Week}, {"weeks", Week}, {"w", Week},
      {"month", Month}, {"months", Month}, {"mon", Month}, {"mons", Month},
      {"quarter", Quarter}, {"qtr", Quarter},
      {"year", Year}, {"years", Year}, {"y", Year}, {"yr", Year}, {"yrs", Year},
      {"decade", Decade}, {"decades", Decade}, {"dec", Decade}, {"decs", Decade},
      {"century", Century}, {"centuries", Century}, {"c", Century}, {"cent", Century},
      {"millennium", Millennium}, {"millennia", Millennium}, {"mil", Millennium}, {"mils", Millennium},
      {"timezone", ZoneOffset}, {"timezone_hour", ZoneHour}, {"timezone_minute", ZoneMinute},
      {"dow", DayOfWeek}, {"isodow", IsoDayOfWeek}, {"doy", DayOfYear}, {"isoyear", IsoYear},
      {"julian", Julian}, {"epoch", Epoch}});
  // clang-format on
  std::ranges::sort(spellings, {}, &Spelling::key);
  return spellings;
}();

}  // namespace

std::optional<TimeUnit> find_time_unit(std::string_view name) {
  const uint64_t key = key_of(name);
  const auto* found = std::ranges::lower_bound(kSpellings, key, {}, &Spelling::key);
  if (found == kSpellings.end() || found->key != key) return std::nullopt;
  return found->unit;
}

int64_t micros_in(TimeUnit unit) {
  static constexpr int64_t kLengths[] = {
      1, 1'000, kMicrosPerSecond, kMicrosPerMinute, kMicrosPerHour, kMicrosPerDay, 7 * kMicrosPerDay};
  return kLengths[static_cast<size_t>(unit)];
}

int32_t months_in(TimeUnit unit) {
  static constexpr int32_t kLengths[] = {1, 3, 12, 120, 1'200, 12'000};
  return kLengths[static_cast<size_t>(unit) - static_cast<size_t>(TimeUnit::Month)];
}

Outcome unit_not_recognized(CallContext& context, std::string_view name, TypeId type) {
  return fail_quoting(context, sqlstate::kInvalidParameterValue, "unit {} not recognized for type " + Type(type).name(),
                      name);
}

Outcome unit_not_supported(CallContext& context, std::string_view name, TypeId type) {
  return fail_quoting(context, sqlstate::kFeatureNotSupported, "unit {} not supported for type " + Type(type).name(),
                      name);
}

}  // namespace freshet::functions
