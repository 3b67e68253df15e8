#pragma once

// Dates, timestamps and intervals as text. `print` works as in number_text.h.

#include <string_view>

#include "functions/calendar.h"
#include "functions/result.h"

namespace freshet::functions {

char* print(char* out, Date date);
char* print(char* out, Timestamp time);
char* print(char* out, TimestampTz time, std::string_view time_zone = "UTC");
char* print(char* out, Time time);
char* print(char* out, const Interval& interval);

Result<Date> parse_date(CallContext& context, std::string_view text);

/// `type` is either kind of timestamp. The kind without a time zone ignores a zone in the text. The other reads
/// a text that has none in `time_zone`.
Result<Timestamp> parse_timestamp(CallContext& context, std::string_view text, TypeId type,
                                  std::string_view time_zone = "UTC");

Result<Time> parse_time(CallContext& context, std::string_view text);

Result<Interval> parse_interval(CallContext& context, std::string_view text);

}  // namespace freshet::functions
