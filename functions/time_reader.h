#pragma once

#include <string_view>

#include "functions/result.h"

namespace freshet::functions {

/// A finite date and time as it was written.
struct WrittenTime {
  int64_t day = 0;          ///< Since 1970-01-01. It may lie outside the range of every type.
  int64_t time_of_day = 0;  ///< Up to 24 hours.
  int64_t zone_offset = 0;  ///< Microseconds ahead of UTC.
};

/// Reads the spellings that PostgreSQL does with the field order month, day, year. Errors name `type`.
Result<WrittenTime> read_time(CallContext& context, std::string_view text, TypeId type);

}  // namespace freshet::functions
