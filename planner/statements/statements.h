#pragma once

// One function for each kind of statement. The plans that they give are optimised.

#include "parser/ast.h"
#include "planner/binder/context.h"
#include "planner/statement.h"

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

// create_relation.cpp and create_view.cpp
planned::Create plan_action(Context& context, const ast::CreateRelation& syntax);
planned::Create plan_action(Context& context, const ast::CreateView& syntax);

// create_table_as.cpp. Gives nothing if IF NOT EXISTS finds the name taken.
std::optional<planned::CreateTableAs> plan_create_table_as(Context& context, const ast::CreateTableAs& syntax);

// indexes.cpp
planned::Reindex plan_action(Context& context, const ast::CreateIndex& syntax);
planned::Reindex plan_drop_index(Context& context, const ast::Drop& syntax);

// functions.cpp
planned::Create plan_action(Context& context, const ast::CreateFunction& syntax);
planned::Drop plan_action(Context& context, const ast::DropFunction& syntax);

// schemas.cpp
planned::Create plan_action(Context& context, const ast::CreateSchema& syntax);
planned::Drop plan_action(Context& context, const ast::DropSchema& syntax);

// drop.cpp
planned::Drop plan_action(Context& context, const ast::Drop& syntax);

// control.cpp
planned::AdvanceWatermark plan_action(Context& context, const ast::AdvanceWatermark& syntax);
planned::TransactionControl plan_action(Context& context, const ast::TransactionControl& syntax);
planned::SetSetting plan_action(Context& context, const ast::SetSetting& syntax);
planned::ShowSetting plan_action(Context& context, const ast::ShowSetting& syntax);
planned::Checkpoint plan_action(Context& context, const ast::Checkpoint& syntax);

}  // namespace freshet::planner
