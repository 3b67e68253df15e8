#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "planner/session_facts.h"
#include "planner/statement.h"

namespace freshet {

namespace ast {
struct Statement;
}

/// The types that a client gave for $1, $2 and so on. Those that are Unknown or beyond the end are inferred.
/// None if the statement is not being prepared, and so can have no such parameters.
using DeclaredTypes = std::optional<std::vector<TypeId>>;

/// Binds, optimises and chooses operators. Pure: the result depends on the arguments alone.
/// `sql` is the text that the statement's positions refer to. Throws Errors that carry a position.
planned::Statement plan_statement(const ast::Statement& statement, std::string_view sql, const Catalog& catalog,
                                  const SessionFacts& session = {}, const DeclaredTypes& declared = std::nullopt);

/// The lines of EXPLAIN: each operator, its properties, what state it keeps and what bounds that.
/// `notes` has further lines for each node, parents first and inputs from left to right.
std::vector<std::string> explain(const plan::Node& root, const Catalog& catalog, bool maintained,
                                 const std::vector<std::vector<std::string>>& notes = {});

}  // namespace freshet
