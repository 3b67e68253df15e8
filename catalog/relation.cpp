#include "catalog/relation.h"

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

}  // namespace freshet
