#pragma once

#include "parser/ast.h"
#include "planner/binder/context.h"

namespace freshet::planner {

/// Gives a new stream or table its columns, their rules, its constraints and its watermark.
void define_columns(Context& context, const ast::CreateRelation& syntax, Relation& relation);

/// The name for the late rows of a stream. Throws if it is taken or too long.
std::string late_stream_name(const Catalog& catalog, std::string_view schema_name, const ast::Identifier& stream);

}  // namespace freshet::planner
