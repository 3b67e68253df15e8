#include "freshet/address.h"

#include <libpq-fe.h>

#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <utility>

namespace freshet::client {

Address::Address(const std::string& connection_string) {
  // libpq's own message is left out, since it quotes the text and so perhaps a password.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> options(
      PQconninfoParse(connection_string.c_str(), nullptr), PQconninfoFree);
  if (options == nullptr) {
    throw std::invalid_argument("the connection string is neither libpq's keyword=value pairs nor a postgresql:// URI");
  }
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) settings_[option->keyword] = option->val;
  }
}

Address& Address::set(const std::string& keyword, std::string value) {
  settings_[keyword] = std::move(value);
  return *this;
}

std::string Address::connection_string() const {
  std::map<std::string, std::string> settings = settings_;
  const auto is_open = [&](const char* keyword, const char* variable) {
    return !settings.contains(keyword) && std::getenv(variable) == nullptr;
  };
  if (is_open("service", "PGSERVICE")) {
    if (is_open("host", "PGHOST") && is_open("hostaddr", "PGHOSTADDR")) settings["host"] = "127.0.0.1";
    if (is_open("port", "PGPORT")) settings["port"] = "5480";
    if (is_open("user", "PGUSER")) settings["user"] = "freshet";
    if (is_open("dbname", "PGDATABASE")) settings["dbname"] = "freshet";
  }
  if (is_open("connect_timeout", "PGCONNECT_TIMEOUT")) settings["connect_timeout"] = "10";
  // A subscriber only listens, and would otherwise take hours to notice a dead network.
  settings.insert({{"keepalives_idle", "15"}, {"keepalives_interval", "5"}, {"keepalives_count", "3"}});
  settings["client_encoding"] = "UTF8";

  std::string text;
  for (const auto& [keyword, value] : settings) {
    text += keyword + "='";
    for (const char c : value) text.append(c == '\'' || c == '\\' ? "\\" : "").push_back(c);
    text += "' ";
  }
  return text;
}

}  // namespace freshet::client
