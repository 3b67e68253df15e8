// Appends some orders, and sees a view of them change. It finds the server as psql does, or else at 127.0.0.1:5480.

#include <iostream>

#include "freshet/client.h"

namespace client = freshet::client;

int main() try {
  client::Connection db;
  db.execute("CREATE STREAM orders (product TEXT, quantity INT)");
  db.execute("CREATE VIEW sold AS SELECT product, sum(quantity) AS total FROM orders GROUP BY product");
  client::Subscription sold({}, "sold");
  sold.next();  // The snapshot, which is empty.

  client::Appender<std::string, int> orders(db, "orders");
  for (int i = 1; i <= 100; ++i) orders.append("tea", i);
  orders.flush();

  for (const client::Change& change : sold.next().changes) {
    const auto [product, total] = client::as<std::string, int64_t>(change.row);
    std::cout << change.diff << ' ' << product << ' ' << total << '\n';
  }
  std::cout << db.value<int64_t>("SELECT total FROM sold WHERE product = $1", "tea") << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
