#pragma once

// One function for each kind of statement. The plans that they give are optimised.

#include "parser/ast.h"
#include "planner/binder/context.h"
#include "planner/statement.h"
#include "planner/statements/ddl/ddl.h"
#include "planner/statements/subscribe.h"

namespace freshet::planner {

/// A bound plan as one for the executor to run once.
Node plan_once(Context& context, Node rows);

// reads.cpp
planned::Select plan_action(Context& context, const ast::Query& syntax);
planned::Explain plan_action(Context& context, const ast::Explain& syntax);
planned::Select plan_action(Context& context, const ast::ShowRelations& syntax);
planned::Select plan_action(Context& context, const ast::ShowCreate& syntax);

// insert.cpp
planned::Insert plan_action(Context& context, const ast::Insert& syntax);

// update.cpp
planned::Update plan_action(Context& context, const ast::Update& syntax);
planned::Delete plan_action(Context& context, const ast::Delete& syntax);
planned::Truncate plan_action(Context& context, const ast::Truncate& syntax);

// copy.cpp
planned::CopyFrom plan_copy_from(Context& context, const ast::Copy& syntax);
planned::CopyTo plan_copy_to(Context& context, const ast::Copy& syntax);

// control.cpp
planned::AdvanceWatermark plan_action(Context& context, const ast::AdvanceWatermark& syntax);
planned::TransactionControl plan_action(Context& context, const ast::TransactionControl& syntax);
planned::SetSetting plan_action(Context& context, const ast::SetSetting& syntax);
planned::ShowSetting plan_action(Context& context, const ast::ShowSetting& syntax);
planned::Checkpoint plan_action(Context& context, const ast::Checkpoint& syntax);
planned::Backup plan_action(Context& context, const ast::Backup& syntax);
planned::Discard plan_action(Context& context, const ast::Discard& syntax);
planned::Unlisten plan_action(Context& context, const ast::Unlisten& syntax);

// cursors.cpp
planned::DeclareCursor plan_action(Context& context, const ast::DeclareCursor& syntax);
planned::Fetch plan_action(Context& context, const ast::Fetch& syntax);
planned::CloseCursor plan_action(Context& context, const ast::CloseCursor& syntax);

// prepared.cpp
planned::Prepare plan_action(Context& context, const ast::Prepare& syntax);
planned::Execute plan_action(Context& context, const ast::Execute& syntax);
planned::Deallocate plan_action(Context& context, const ast::Deallocate& syntax);

}  // namespace freshet::planner
