#pragma once

#include <string_view>

#include "functions/time/zone.h"

namespace freshet::functions {

/// A finite date and time as it was written.
struct WrittenTime {
  int64_t day = 0;          ///< Since 1970-01-01. It may lie outside the range of every type.
  int64_t time_of_day = 0;  ///< Up to 24 hours.
  std::optional<Zone> zone;
};

/// Reads the spellings that PostgreSQL does with the field order month, day, year. Errors name `type`. Only a
/// Time needs no date.
Result<WrittenTime> read_time(CallContext& context, std::string_view text, TypeId type);

}  // namespace freshet::functions
