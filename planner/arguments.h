#pragma once

#include <span>
#include <vector>

#include "planner/session_facts.h"
#include "planner/statement.h"

namespace freshet {

/// The arguments of an EXECUTE, as expressions of the prepared statement's parameter types that read no rows.
std::vector<plan::Expr> plan_arguments(const planned::Execute& execute, std::span<const TypeId> types,
                                       const Catalog& catalog, const SessionFacts& session);

}  // namespace freshet
