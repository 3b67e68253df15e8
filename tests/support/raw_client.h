#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace freshet::testing {

/// Builders of the protocol's bytes.
std::string int32(uint32_t value);
std::string terminated(std::string_view text);
std::string packet(std::string_view body);
std::string message(char type, std::string_view body = {});
std::string login_packet(std::string_view more_parameters = {}, uint32_t version = 3 << 16);

/// Speaks to a server on 127.0.0.1 byte by byte, to say what libpq never would.
class RawClient {
 public:
  explicit RawClient(uint16_t port);
  RawClient(const RawClient&) = delete;
  ~RawClient();

  void log_in();

  /// False if the server has closed the connection.
  bool send(std::string_view bytes) const;

  /// Fewer bytes only if the server closes the connection. Throws if it stays silent.
  std::string read(size_t count) const;

  /// Reads up to a message of type `last`, and returns the types that came. Of an error it adds the SQLSTATE, and the
  /// end of the connection is "$": for example "TDCZ" or "E[08P01]$".
  std::string read_until(char last);

  std::string query(std::string_view sql);

  /// The body of the latest message of a type, and a field of the latest error.
  const std::string& body(char type) const { return bodies_.at(type); }
  std::string error_field(char tag) const;

 private:
  int socket_;
  std::map<char, std::string> bodies_;
};

}  // namespace freshet::testing
