#include "server/slt/as_view.h"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <string>

namespace freshet::slt {

bool is_select(std::string_view sql) {
  while (true) {
    sql.remove_prefix(std::min(sql.find_first_not_of(" \t\n("), sql.size()));
    if (!sql.starts_with("--") && !sql.starts_with("/*")) break;
    const std::string_view closer = sql.front() == '-' ? "\n" : "*/";
    const size_t end = sql.find(closer, 2);
    if (end == std::string_view::npos) return false;
    sql.remove_prefix(end + closer.size());
  }
  constexpr std::array<std::string_view, 4> kOpeners = {"select", "with", "values", "table"};
  return std::ranges::any_of(kOpeners, [&](std::string_view word) {
    return sql.size() >= word.size() && strncasecmp(sql.data(), word.data(), word.size()) == 0;
  });
}

Reply read_as_view(SqlClient& client, const Record& query) {
  constexpr std::string_view kView = "freshet_test_view";
  // A query may give two columns one name, which a view may not.
  std::string columns = "c1";
  for (size_t i = 2; i <= query.types.size(); ++i) columns += fmt::format(", c{}", i);
  // Without on_error, a view would leave out the row that makes the query fail.
  Reply created =
      client.execute(fmt::format("CREATE VIEW {} ({}) WITH (on_error = 'fail') AS\n{}", kView, columns, query.sql));
  if (created.error) return created;
  // The view's ORDER BY is the order of this SELECT.
  const Reply rows = client.execute(fmt::format("SELECT * FROM {}", kView));
  const Reply dropped = client.execute(fmt::format("DROP VIEW {}", kView));
  return dropped.error && !rows.error ? dropped : rows;
}

}  // namespace freshet::slt
