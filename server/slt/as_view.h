#pragma once

#include <string_view>

#include "server/slt/script.h"
#include "server/slt/sql_client.h"

namespace freshet::slt {

/// Whether the SQL starts as a SELECT does, unlike SHOW, EXPLAIN, COPY or a write with RETURNING.
bool is_select(std::string_view sql);

/// Makes a view of the record's query, reads it and drops it. Gives the rows, or the first error.
Reply read_as_view(SqlClient& client, const Record& query);

}  // namespace freshet::slt
