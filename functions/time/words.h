#pragma once

// The words in dates and timestamps, in any case.

#include <optional>
#include <string_view>

namespace freshet::functions {

inline constexpr std::string_view kMonthNames[] = {"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
inline constexpr std::string_view kDayNames[] = {"monday", "tuesday",  "wednesday", "thursday",
                                                 "friday", "saturday", "sunday"};

/// From 1 for January.
std::optional<int> find_month(std::string_view word);

bool is_weekday(std::string_view word);

/// The minutes by which a zone such as UTC or EST is ahead of UTC.
std::optional<int> find_zone_abbreviation(std::string_view word);

}  // namespace freshet::functions
