#pragma once

// What sources and sinks have in common.

#include <span>

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

bool names_connector(std::span<const ast::Option> options);

/// Gives the relation `connector` itself or an option for it, which only the connector can check.
void add_connector_option(Relation& relation, const ast::Option& option);

/// Checks that the role may use a connector, and takes the secrets out of the relation's definition.
void finish_connector(const Context& context, Relation& relation);

/// Throws if a connector could not feed a stream or table as it is defined, or if it has METADATA and no connector.
void check_feedable(const Relation& relation, const ast::CreateRelation& syntax);

/// The rows that a sink is given, before they are optimized.
Node bind_sink(Context& context, const ast::CreateSink& syntax);

}  // namespace freshet::planner
