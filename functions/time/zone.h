#pragma once

// Time zones. Instants and local times are microseconds since 1970-01-01, finite and within a week of the range of
// timestamps. Offsets are microseconds ahead of UTC.

#include <optional>
#include <string>
#include <string_view>

#include "functions/calendar.h"
#include "functions/result.h"

namespace cctz {
class time_zone;
}

namespace freshet::functions {

/// Far enough from the ends of int64_t that adding it to a timestamp cannot overflow.
inline constexpr int64_t kMaxZoneOffset = 168 * kMicrosPerHour - kMicrosPerSecond;

/// A zone of the tz database, or a fixed offset. It is cheap to copy, and UTC by default.
class Zone {
 public:
  Zone() = default;
  explicit Zone(const cctz::time_zone& rules) : rules_(&rules) {}
  explicit Zone(int64_t offset, std::string_view abbreviation = {});

  int64_t offset_at(int64_t instant) const { return rules_ == nullptr ? offset_ : look_up_instant(instant); }

  /// A time that the clocks skipped has the offset from before the change, and one that they repeated that from after.
  int64_t offset_of_local(int64_t local) const { return rules_ == nullptr ? offset_ : look_up_local(local); }

  /// What the clocks show, which may lie just outside the range of timestamps. Infinities pass through.
  Timestamp local(Timestamp instant) const {
    return {instant.is_finite() ? instant.micros + offset_at(instant.micros) : instant.micros};
  }

  /// The inverse of local(). Fails outside the range of timestamps.
  Result<TimestampTz> instant(CallContext& context, Timestamp local) const;

  /// Such as EST. Lives as long as this object.
  std::string_view abbreviation_at(int64_t instant) const;

 private:
  int64_t look_up_instant(int64_t instant) const;
  int64_t look_up_local(int64_t local) const;

  const cctz::time_zone* rules_ = nullptr;
  int64_t offset_ = 0;
  char abbreviation_[16] = "UTC";
};

/// A name from the tz database, in any case, or a POSIX offset such as `UTC+3`, which counts westward.
std::optional<Zone> find_zone(std::string_view name);

/// The zone of a `zoned` function, or of the TimeZone setting. It can be missing only if the tz database has changed.
Result<Zone> zone_in_force(CallContext& context, std::string_view name);

/// A zone that a query or a value names. An abbreviation comes first: here CET has no summer time.
Result<Zone> zone_named(CallContext& context, std::string_view name);

/// What the TimeZone setting holds after it is set to `value`: a name as the database spells it, a POSIX offset, or a
/// number of hours east of Greenwich. Throws.
std::string time_zone_setting(std::string_view value);

}  // namespace freshet::functions
