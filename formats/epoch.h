#pragma once

// Numbers that stand for times. Their unit is declared and never guessed: 1972 in nanoseconds is 3968 in microseconds.

#include <vector>

#include "common/copy_format.h"
#include "common/datum.h"
#include "formats/options.h"

namespace freshet {

// PostgreSQL's JDBC driver has these for the infinities, and Debezium passes them on in any unit.
inline constexpr int64_t kJdbcInfinity = 9'223'372'036'825'200'000;
inline constexpr int64_t kJdbcMinusInfinity = -9'223'372'036'832'400'000;

constexpr bool is_temporal(TypeId id) { return id >= TypeId::Date && id <= TypeId::Time; }

/// For each field, the option "COLUMN.timestamp_unit", or else `timestamp_unit`. Fields of one name get one unit.
std::vector<TimeUnit> take_time_units(const Schema& fields, ConnectorOptions& options);

/// Stores the date or timestamp that lies `count` units after 1970, the time that long after midnight, or that
/// interval. Throws if the unit is not declared, or the result is no value of the type.
void store_epoch(Type type, const Decimal& count, TimeUnit unit, void* datum);

}  // namespace freshet
