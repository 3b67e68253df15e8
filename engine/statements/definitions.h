#pragma once

#include "engine/statements/invocation.h"
#include "planner/statements/ddl/change_catalog.h"

namespace freshet {

Tag run(const Invocation& invocation, const planned::ChangeCatalog& statement);

}  // namespace freshet
