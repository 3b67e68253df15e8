#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/batch.h"
#include "common/error.h"
#include "server/wire/socket.h"
#include "server/wire/startup.h"

namespace freshet::wire {

/// Encodes the server's messages, and sends them whenever enough have gathered. A message that fails to encode leaves
/// no trace in the stream.
class Writer {
 public:
  explicit Writer(const Socket& socket) : socket_(socket) {}

  void decline_encryption();
  void negotiate_version(std::span<const std::string> unknown_extensions);
  void authentication_ok();
  void backend_key(CancelKey key);
  void parameter_status(std::string_view name, std::string_view value);
  void ready_for_query(char transaction_status);

  void row_description(const Schema& columns);
  void data_row(const Batch& batch, size_t row, std::string_view time_zone);
  void command_complete(std::string_view tag);
  void empty_query();

  void copy_in_response(size_t columns) { copy_response('G', columns); }
  void copy_out_response(size_t columns) { copy_response('H', columns); }
  void copy_data(std::string_view bytes);
  void copy_done();

  /// `sql` is the text that the error's position points into.
  void error(const Error& error, std::string_view sql = {}) { report('E', "ERROR", error, sql); }
  void fatal(const Error& error) { report('E', "FATAL", error, {}); }
  void notice(const Notice& notice);

  /// After one failure every call fails, since part of a message may have gone out.
  void flush();

 private:
  template <class Body>
  void message(char type, const Body& body);
  void copy_response(char type, size_t columns);
  void report(char type, std::string_view severity, const Error& error, std::string_view sql);

  const Socket& socket_;
  std::string out_;
};

}  // namespace freshet::wire
