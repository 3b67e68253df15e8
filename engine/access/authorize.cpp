#include "engine/access/authorize.h"

#include <algorithm>

#include "catalog/rights.h"
#include "catalog/session_roles.h"

namespace freshet {
namespace {

Privilege privilege_for(planned::Access::Kind kind) {
  using enum planned::Access::Kind;
  switch (kind) {
    case Insert:
      return Privilege::Insert;
    case Update:
      return Privilege::Update;
    case Delete:
      return Privilege::Delete;
    case Truncate:
      return Privilege::Truncate;
    case Select:
      break;
  }
  return Privilege::Select;
}

}  // namespace

void authorize(const planned::Statement& statement, const Catalog& catalog, const SessionFacts& session) {
  if (catalog.roles().size() == 1) return;  // The first role is a superuser, and owns every view.
  const Rights rights(catalog, session.user);
  for (const planned::Access& access : statement.accesses) {
    rights.require(privilege_for(access.kind), *catalog.find(access.relation));
  }
  if (const auto* advance = std::get_if<planned::AdvanceWatermark>(&statement.action)) {
    rights.require_owner(*advance->target);
  } else if (std::holds_alternative<planned::Checkpoint>(statement.action)) {
    rights.require_superuser("do CHECKPOINT");
  } else if (std::holds_alternative<planned::Backup>(statement.action)) {
    rights.require_superuser("make a backup");
  } else if (const auto* set = std::get_if<planned::SetSetting>(&statement.action)) {
    if (set->name == "freshet.clock") rights.require_superuser("set the clock");
  }
}

void authorize_read(RelationId relation, const Catalog& catalog, RoleId role) {
  name_in_session(catalog, role);
  const RelationPtr found = catalog.find(relation);
  if (found == nullptr) return;
  const Rights rights(catalog, role);
  rights.require(Privilege::Usage, *catalog.find_schema(found->schema_name));
  rights.require(Privilege::Select, *found);
}

void withhold_rows(Error& error, const planned::Statement& statement, const Catalog& catalog,
                   const SessionFacts& session) {
  if (!error.code.starts_with("23")) return;
  const Rights rights(catalog, session.user);
  const auto may_read = [&](const planned::Access& access) {
    return rights.has(Privilege::Select, *catalog.find(access.relation));
  };
  if (!std::ranges::all_of(statement.accesses, may_read)) error.detail.clear();
}

}  // namespace freshet
