#pragma once

// Dates, timestamps and intervals as text. `print` works as in number_text.h.

#include <string_view>

#include "functions/calendar.h"
#include "functions/result.h"

namespace freshet::functions {

char* print(char* out, Date date);
char* print(char* out, Timestamp time);
char* print(char* out, TimestampTz time);
char* print(char* out, const Interval& interval);

Result<Date> parse_date(CallContext& context, std::string_view text);

/// `type` is either kind of timestamp. The kind without a time zone ignores a zone in the text.
Result<Timestamp> parse_timestamp(CallContext& context, std::string_view text, TypeId type);

Result<Interval> parse_interval(CallContext& context, std::string_view text);

}  // namespace freshet::functions
