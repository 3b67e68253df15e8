#pragma once

#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include "common/batch.h"
#include "common/error.h"
#include "server/wire/reader.h"
#include "server/wire/socket.h"
#include "server/wire/startup.h"

namespace freshet::wire {

/// The messages that have no body.
enum class Signal : char {
  BindComplete = '2',
  CloseComplete = '3',
  CopyDone = 'c',
  EmptyQuery = 'I',
  NoData = 'n',
  ParseComplete = '1',
  PortalSuspended = 's',
};

/// Encodes the server's messages, and sends them whenever enough have gathered. A message that fails to encode leaves
/// no trace in the stream.
class Writer {
 public:
  /// While the socket is full, it has `reader` take in what the client goes on sending.
  Writer(const Socket& socket, Reader& reader) : socket_(socket), reader_(reader) {}

  void answer_encryption(char answer);
  void negotiate_version(std::span<const std::string> unknown_extensions);
  void authentication(uint32_t code, std::string_view payload = {});
  void backend_key(CancelKey key);
  void parameter_status(std::string_view name, std::string_view value);
  void ready_for_query(char transaction_status);

  void send(Signal signal);
  void parameter_description(std::span<const TypeId> types);
  void row_description(const ResultColumns& columns, const Formats& formats);
  void data_row(const Batch& batch, size_t row, const Formats& formats, std::string_view time_zone);
  void command_complete(std::string_view tag);

  void copy_in_response(size_t columns, Format format) { copy_response('G', columns, format); }
  void copy_out_response(size_t columns, Format format) { copy_response('H', columns, format); }
  void copy_data(std::string_view bytes);

  /// `sql` is the text that the error's position points into.
  void error(const Error& error, std::string_view sql = {}) { report('E', "ERROR", error, sql); }
  void fatal(const Error& error) { report('E', "FATAL", error, {}); }
  void notice(const Notice& notice);

  /// After one failure every call fails, since part of a message may have gone out.
  void flush();

  /// After the socket's stop_reading(): makes a flush fail rather than wait for the client. Any thread may call it.
  void lose_patience();

 private:
  template <class Body>
  void message(char type, const Body& body);
  void copy_response(char type, size_t columns, Format format);
  void write(std::string_view bytes);
  void report(char type, std::string_view severity, const Error& error, std::string_view sql);

  const Socket& socket_;
  Reader& reader_;
  std::string out_;
  std::atomic<bool> blocked_ = false;
  std::atomic<bool> impatient_ = false;
};

}  // namespace freshet::wire
