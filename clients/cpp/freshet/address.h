#pragma once

#include <map>
#include <string>

namespace freshet::client {

/// Where a server is and how to log in. What it leaves open comes from libpq's PG* variables, and then from Freshet's
/// defaults: 127.0.0.1, port 5480, user and database freshet.
class Address {
 public:
  Address() = default;

  /// "host=db port=5480" or "postgresql://db:5480". Throws std::invalid_argument.
  Address(const std::string& connection_string);
  Address(const char* connection_string) : Address(std::string(connection_string)) {}

  /// One of libpq's keywords. The value needs no quoting.
  Address& set(const std::string& keyword, std::string value);

  /// For libpq. It may hold a password.
  std::string connection_string() const;

 private:
  std::map<std::string, std::string> settings_;
};

}  // namespace freshet::client
