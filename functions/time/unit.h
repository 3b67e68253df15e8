#pragma once

#include <optional>
#include <string_view>

#include "functions/function.h"

namespace freshet::functions {

enum class TimeUnit : uint8_t {
  // Lengths of time, from the shortest.
  Microsecond,
  Millisecond,
  Second,
  Minute,
  Hour,
  Day,
  Week,
  Month,
  Quarter,
  Year,
  Decade,
  Century,
  Millennium,
  // Fields that can only be extracted.
  ZoneOffset,
  ZoneHour,
  ZoneMinute,
  DayOfWeek,
  IsoDayOfWeek,
  DayOfYear,
  IsoYear,
  Julian,
  Epoch,
};

/// Reads any of PostgreSQL's spellings, in any case.
std::optional<TimeUnit> find_time_unit(std::string_view name);

constexpr bool is_zone_field(TimeUnit unit) { return unit >= TimeUnit::ZoneOffset && unit <= TimeUnit::ZoneMinute; }

/// The length of a unit up to a week.
int64_t micros_in(TimeUnit unit);

/// The length of a unit from a month to a millennium.
int32_t months_in(TimeUnit unit);

[[gnu::cold]] Outcome unit_not_recognized(CallContext& context, std::string_view name, TypeId type);
[[gnu::cold]] Outcome unit_not_supported(CallContext& context, std::string_view name, TypeId type);

}  // namespace freshet::functions
