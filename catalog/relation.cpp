#include "catalog/relation.h"

#include <algorithm>

namespace freshet {

std::string_view kind_name(RelationKind kind) {
  switch (kind) {
    case RelationKind::Stream:
      return "stream";
    case RelationKind::Table:
      return "table";
    case RelationKind::View:
    case RelationKind::NamedQuery:
      return "view";
    case RelationKind::MaterializedView:
      return "materialized view";
    case RelationKind::Sink:
      return "sink";
    case RelationKind::System:
      break;
  }
  return "system view";
}

int64_t EventTime::horizon_at(int64_t watermark) const {
  if (watermark == kTimeInfinity) return watermark;
  int64_t horizon = 0;
  if (__builtin_sub_overflow(watermark, allowed_lateness, &horizon)) horizon = kTimeMinusInfinity;
  return std::max(horizon, std::min(least_horizon, watermark));
}

}  // namespace freshet
