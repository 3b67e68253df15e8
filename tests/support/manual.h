#pragma once

// The SQL in the manual. A block that needs another system has a word after its "```sql", and that system's tests run
// it.

#include <map>

#include "tests/support/harness.h"

namespace freshet::testing {

/// The blocks that open with `fence`. Other lines become empty, so that psql's line numbers are the page's.
std::string sql_blocks(const fs::path& page, std::string_view fence);

/// Runs the blocks of a page in docs/ that have the word `mark`, with the test's addresses in place of those shown.
void run_marked_blocks(uint16_t port, const std::string& page, const std::string& mark,
                       const std::map<std::string, std::string>& replacements);

}  // namespace freshet::testing
