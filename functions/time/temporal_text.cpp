#include "functions/time/temporal_text.h"

#include "functions/signature.h"
#include "functions/time_text.h"
#include "functions/times.h"

namespace freshet::functions {

Outcome parse_temporal(CallContext& context, Type type, std::string_view text, void* datum,
                       std::string_view time_zone) {
  if (type.id == TypeId::Date) return store(datum, parse_date(context, text));
  if (type.id == TypeId::Interval) return store(datum, parse_interval(context, text));
  if (type.id == TypeId::Time) {
    const Result<Time> time = parse_time(context, text);
    if (time.failed() || type.precision == Type::kUnconstrained) return store(datum, time);
    return store(datum, fit_time(time.value, type.precision));
  }
  const Result<Timestamp> time = parse_timestamp(context, text, type.id, time_zone);
  if (time.failed() || type.precision == Type::kUnconstrained) return store(datum, time);
  return store(datum, fit_timestamp(context, time.value, type.precision));
}

char* print_temporal(char* out, TypeId type, const void* datum, std::string_view time_zone) {
  if (type == TypeId::Date) return print(out, load<Date>(datum));
  if (type == TypeId::Interval) return print(out, load<Interval>(datum));
  if (type == TypeId::Time) return print(out, load<Time>(datum));
  return type == TypeId::TimestampTz ? print(out, load<TimestampTz>(datum), time_zone)
                                     : print(out, load<Timestamp>(datum));
}

}  // namespace freshet::functions
