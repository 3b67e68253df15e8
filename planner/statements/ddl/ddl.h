#pragma once

// One function for each statement that changes the catalog. Each checks that the session's role may do it, which is
// sound because such a plan runs only against the catalog that it was made with.

#include <optional>

#include "parser/ast.h"
#include "planner/binder/context.h"
#include "planner/statements/ddl/change_catalog.h"

namespace freshet::planner {

/// A stream with a side output is followed by its `_late` stream, and a versioned table by its versions.
planned::ChangeCatalog plan_action(Context& context, const ast::CreateRelation& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::CreateView& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::CreateSink& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::SteerConnector& syntax);

/// Gives nothing if IF NOT EXISTS finds the name taken.
std::optional<planned::CreateTableAs> plan_create_table_as(Context& context, const ast::CreateTableAs& syntax);

planned::ChangeCatalog plan_action(Context& context, const ast::Drop& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::CreateIndex& syntax);
planned::ChangeCatalog plan_drop_index(Context& context, const ast::Drop& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::CreateFunction& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::DropFunction& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::CreateSchema& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::DropSchema& syntax);

planned::ChangeCatalog plan_action(Context& context, const ast::Comment& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::Rename& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::ChangeOwner& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::AddColumns& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::SetOptions& syntax);

planned::ChangeCatalog plan_action(Context& context, const ast::CreateRole& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::AlterRole& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::DropRole& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::GrantRoles& syntax);
planned::ChangeCatalog plan_action(Context& context, const ast::GrantPrivileges& syntax);

}  // namespace freshet::planner
