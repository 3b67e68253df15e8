// The input is one message of a logical replication connection.

#include "connectors/postgres/pgoutput.h"
#include "fuzz/target.h"

namespace freshet::fuzz {

void run(std::string_view input) {
  const postgres::pgoutput::Message message = postgres::pgoutput::parse(input);
  const auto* change = std::get_if<postgres::pgoutput::Change>(&message);
  if (change == nullptr) return;
  require(change->inserts ? change->after && !change->before : change->after || change->before,
          "a change has its rows");
  for (const auto& tuple : {change->before, change->after}) {
    if (!tuple) continue;
    for (const postgres::Cell& cell : *tuple) {
      require(cell.text.empty() || (cell.text.begin() >= input.begin() && cell.text.end() <= input.end()),
              "a value lies in its message");
    }
  }
}

}  // namespace freshet::fuzz
