#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::testing {

/// Builders of the protocol's bytes.
std::string int16(uint16_t value);
std::string int32(uint32_t value);
std::string terminated(std::string_view text);
std::string packet(std::string_view body);
std::string message(char type, std::string_view body = {});
std::string login_packet(std::string_view more_parameters = {}, uint32_t version = 3 << 16);

/// Messages of the extended protocol.
struct Bind {
  std::string portal;
  std::string statement;
  std::vector<std::optional<std::string>> values;
  std::vector<uint16_t> value_formats;
  std::vector<uint16_t> result_formats;
};
std::string parse_message(std::string_view name, std::string_view sql, const std::vector<uint32_t>& types = {});
std::string bind_message(const Bind& bind = {});
std::string describe_message(char kind, std::string_view name = {});
std::string execute_message(std::string_view portal = {}, uint32_t max_rows = 0);
std::string close_message(char kind, std::string_view name = {});

/// Speaks to a server on 127.0.0.1 byte by byte, to say what libpq never would.
class RawClient {
 public:
  explicit RawClient(uint16_t port);
  RawClient(const RawClient&) = delete;
  ~RawClient();

  void log_in(std::string_view more_parameters = {});

  /// False if the server has closed the connection.
  bool send(std::string_view bytes) const;

  /// Fewer bytes only if the server closes the connection. Throws if it stays silent.
  std::string read(size_t count) const;

  /// Reads up to a message of type `last`, and returns the types that came. Of an error it adds the SQLSTATE, and the
  /// end of the connection is "$": for example "TDCZ" or "E[08P01]$".
  std::string read_until(char last);

  /// The same in more detail, and without changes of settings: for example "1 2 D(7,null) C(SELECT 1) Z(I)". It gives
  /// the OIDs of parameters, the names of columns with their OIDs and a * if binary, and odd bytes in hex.
  std::string transcript_until(char last);

  std::string query(std::string_view sql);

  /// The body of the latest message of a type, and a field of the latest error.
  const std::string& body(char type) const { return bodies_.at(type); }
  std::string error_field(char tag) const;

 private:
  /// The type of the next message, or none at the end of the connection.
  std::optional<char> read_message();

  int socket_;
  std::map<char, std::string> bodies_;
};

}  // namespace freshet::testing
