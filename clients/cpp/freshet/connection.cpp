#include "freshet/connection.h"

#include <cstdio>

namespace freshet::client {

void print_notice(const std::string& notice) { std::fputs(notice.c_str(), stderr); }

Connection::Connection(const Address& address, NoticeHandler on_notice)
    : connection_(address.connection_string()), listener_(connection_, std::move(on_notice)) {}

pqxx::connection& Connection::handle() {
  // libpqxx connects again by itself, but only once it has let go of the broken connection.
  if (!connection_.is_open()) connection_.disconnect();
  return connection_;
}

pqxx::result Connection::run(const std::string& sql, const Row& arguments) {
  pqxx::nontransaction statement(handle());
  if (arguments.empty()) return statement.exec(sql);
  std::vector<const char*> values;
  for (const Text& argument : arguments) values.push_back(argument ? argument->c_str() : nullptr);
  return statement.exec_params(sql, pqxx::prepare::make_dynamic_params(values));
}

bool Connection::Listener::operator()(const char* notice) noexcept {
  if (handler_) handler_(notice);
  return true;
}

}  // namespace freshet::client
