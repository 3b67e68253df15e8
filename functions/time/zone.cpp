#include "functions/time/zone.h"

#include <cctz/time_zone.h>
#include <fmt/core.h>

#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>

#include "functions/failures.h"
#include "functions/scanner.h"
#include "functions/time/words.h"

namespace freshet::functions {
namespace {

constexpr size_t kMaxNameSize = 255;
constexpr int64_t kMaxOffsetHours = kMaxZoneOffset / kMicrosPerHour;

/// The zones on this machine. A user's text only ever picks from this list, so it never becomes a path.
class ZoneDatabase {
 public:
  struct Entry {
    std::string name;
    std::once_flag once;
    std::optional<cctz::time_zone> rules;
  };

  /// Null unless the name is that of a valid zone file.
  static const Entry* find(std::string_view name) {
    static auto* const kDatabase = new ZoneDatabase;  // Outlives threads that run during exit.
    const auto found = kDatabase->entries_.find(lower_case(name));
    if (found == kDatabase->entries_.end()) return nullptr;
    Entry& entry = found->second;
    std::call_once(entry.once, [&] {
      if (cctz::time_zone rules; cctz::load_time_zone(kDatabase->folder_ / entry.name, &rules)) entry.rules = rules;
    });
    return entry.rules ? &entry : nullptr;
  }

 private:
  ZoneDatabase() {
    std::error_code error;
    const char* chosen = std::getenv("TZDIR");
    folder_ = std::filesystem::absolute(chosen != nullptr && *chosen != '\0' ? chosen : "/usr/share/zoneinfo", error);
    for (std::filesystem::recursive_directory_iterator file(folder_, error), end; file != end; file.increment(error)) {
      const std::string name = file->path().lexically_relative(folder_);
      // What starts in lower case is no zone: tables, the machine's own zone, and copies that count leap seconds.
      if (to_lower(name[0]) == name[0]) {
        file.disable_recursion_pending();
      } else if (file->is_regular_file(error)) {
        entries_[lower_case(name)].name = name;
      }
    }
  }

  std::filesystem::path folder_;
  std::map<std::string, Entry> entries_;  // By lower-case name.
};

struct PosixZone {
  Zone standard;
  bool has_summer_time = false;
};

/// An optional name, bare or in angle brackets, then [+-]H[:M[:S]].
std::optional<PosixZone> read_posix_zone(std::string_view text) {
  Scanner scanner(text);
  const bool bracketed = scanner.accept('<');
  std::string name(bracketed ? scanner.take_while([](char c) { return c != '>'; }) : scanner.letters());
  if (bracketed && !scanner.accept('>')) return std::nullopt;
  const int sign = scanner.minus() ? 1 : -1;
  int64_t offset = 0;
  for (const int64_t unit : {kMicrosPerHour, kMicrosPerMinute, kMicrosPerSecond}) {
    if (unit != kMicrosPerHour && !scanner.accept(':')) break;
    if (!is_digit(scanner.peek())) return std::nullopt;
    const int64_t value = saturated_value(scanner.digits());
    if (value > (unit == kMicrosPerHour ? kMaxOffsetHours : 59)) return std::nullopt;
    offset += value * unit;
  }
  if (!scanner.done() && !is_letter(scanner.peek()) && scanner.peek() != '<') return std::nullopt;
  std::ranges::transform(name, name.begin(), to_upper);
  return PosixZone{Zone(sign * offset, name), !scanner.done()};
}

std::optional<Zone> look_up_zone(std::string_view name) {
  if (name.size() > kMaxNameSize) return std::nullopt;
  if (const ZoneDatabase::Entry* entry = ZoneDatabase::find(name)) return Zone(*entry->rules);
  const std::optional<PosixZone> posix = read_posix_zone(name);
  return posix && !posix->has_summer_time ? std::optional(posix->standard) : std::nullopt;
}

std::optional<Error> refuse_posix_rules(std::string_view name) {
  const std::optional<PosixZone> posix = read_posix_zone(name);
  if (!posix || !posix->has_summer_time) return std::nullopt;
  return unsupported("a POSIX time zone with daylight saving", "Name a zone such as Europe/Paris.");
}

/// The POSIX spelling of a number of hours.
std::optional<std::string> spell_hours(std::string_view text) {
  Scanner scanner(text);
  const bool west = scanner.minus();
  double hours = 0;
  const auto [end, error] = std::from_chars(scanner.rest().begin(), text.end(), hours);
  if (error != std::errc() || end != text.end() || !(hours >= 0 && hours < kMaxOffsetHours + 1)) return std::nullopt;
  const auto seconds = static_cast<int>(hours * 3600);
  std::string clock = fmt::format("{:02}", seconds / 3600);
  if (seconds % 3600 != 0) clock += fmt::format(":{:02}", seconds / 60 % 60);
  if (seconds % 60 != 0) clock += fmt::format(":{:02}", seconds % 60);
  return west && seconds != 0 ? fmt::format("<-{0}>+{0}", clock) : fmt::format("<+{0}>-{0}", clock);
}

cctz::time_point<cctz::seconds> second_of(int64_t instant) {
  return cctz::time_point<cctz::seconds>(cctz::seconds(floor_div(instant, kMicrosPerSecond)));
}

}  // namespace

Zone::Zone(int64_t offset, std::string_view abbreviation) : offset_(offset), abbreviation_() {
  abbreviation.copy(abbreviation_, sizeof abbreviation_ - 1);
}

int64_t Zone::look_up_instant(int64_t instant) const {
  return rules_->lookup(second_of(instant)).offset * kMicrosPerSecond;
}

int64_t Zone::look_up_local(int64_t local) const {
  const Timestamp time{local};
  const CivilDate date = to_civil(time.day());
  const auto found =
      rules_->lookup(cctz::civil_second(date.year, date.month, date.day, 0, 0, time.time_of_day() / kMicrosPerSecond));
  return (second_of(local) - std::max(found.pre, found.post)).count() * kMicrosPerSecond;
}

Result<TimestampTz> Zone::instant(CallContext& context, Timestamp local) const {
  if (!local.is_finite()) return TimestampTz{local};
  const Int128 micros = Int128{local.micros} - offset_of_local(local.micros);
  if (!Timestamp::in_range(micros)) return out_of_range(context, TypeId::Timestamp);
  return TimestampTz{{static_cast<int64_t>(micros)}};
}

std::string_view Zone::abbreviation_at(int64_t instant) const {
  return rules_ == nullptr ? abbreviation_ : rules_->lookup(second_of(instant)).abbr;
}

std::optional<Zone> find_zone(std::string_view name) {
  if (is_word(name, "utc")) return Zone();
  // Functions ask for every row, so each thread remembers its answers and takes no lock.
  constexpr size_t kMaxRemembered = 1024;
  thread_local std::map<std::string, Zone, std::less<>> remembered;
  if (const auto found = remembered.find(name); found != remembered.end()) return found->second;
  const std::optional<Zone> zone = look_up_zone(name);
  if (remembered.size() == kMaxRemembered) remembered.clear();
  if (zone) remembered.emplace(name, *zone);
  return zone;
}

Result<Zone> zone_in_force(CallContext& context, std::string_view name) {
  if (const std::optional<Zone> zone = find_zone(name)) return *zone;
  if (std::optional<Error> refusal = refuse_posix_rules(name)) return context.fail(std::move(*refusal));
  return fail_quoting(context, sqlstate::kInvalidParameterValue, "time zone {} not recognized", name);
}

Result<Zone> zone_named(CallContext& context, std::string_view name) {
  const std::optional<int> minutes = find_zone_abbreviation(name);
  return minutes ? Zone(*minutes * kMicrosPerMinute) : zone_in_force(context, name);
}

std::string time_zone_setting(std::string_view value) {
  if (is_word(value, "utc")) return "UTC";
  if (std::optional<std::string> spelling = spell_hours(value)) return std::move(*spelling);
  if (const ZoneDatabase::Entry* entry = ZoneDatabase::find(value)) return entry->name;
  std::string name(value);
  if (!find_zone(name)) {
    throw refuse_posix_rules(name).value_or(
        Error(sqlstate::kInvalidParameterValue, fmt::format(R"(invalid value for parameter "TimeZone": "{}")", name))
            .with_hint("Name a zone such as Europe/Paris, or give the hours east of Greenwich."));
  }
  std::ranges::transform(name, name.begin(), to_upper);
  return name;
}

}  // namespace freshet::functions
