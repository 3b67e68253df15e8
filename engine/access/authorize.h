#pragma once

#include "common/error.h"
#include "planner/session_facts.h"
#include "planner/statement.h"

namespace freshet {

/// Throws 42501 unless the session's current role may run the statement. It comes before every execution.
void authorize(const planned::Statement& statement, const Catalog& catalog, const SessionFacts& session);

/// The same for reading one relation, which a subscription asks again whenever the catalog changes.
void authorize_read(RelationId relation, const Catalog& catalog, RoleId role);

/// The detail of a failed constraint shows a row, which a role that only writes must not see.
void withhold_rows(Error& error, const planned::Statement& statement, const Catalog& catalog,
                   const SessionFacts& session);

}  // namespace freshet
