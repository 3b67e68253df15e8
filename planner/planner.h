#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "catalog/catalog.h"
#include "planner/statement.h"

namespace freshet {

namespace ast {
struct Statement;
}

/// Binds, optimises and chooses operators. Pure: the result depends on the arguments alone.
/// `sql` is the text that the statement's positions refer to. Throws Errors that carry a position.
planned::Statement plan_statement(const ast::Statement& statement, std::string_view sql, const Catalog& catalog,
                                  std::string_view time_zone = "UTC", std::string_view user = "freshet");

/// The lines of EXPLAIN: each operator, its properties, what state it keeps and what bounds that.
std::vector<std::string> explain(const plan::Node& root, const Catalog& catalog, bool maintained);

}  // namespace freshet
