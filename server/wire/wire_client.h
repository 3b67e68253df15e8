#pragma once

#include <optional>

#include "engine/client.h"
#include "server/wire/reader.h"
#include "server/wire/writer.h"

namespace freshet::wire {

/// The engine's view of a client on a socket.
class WireClient final : public Client {
 public:
  WireClient(const Socket& socket, Reader& reader, Writer& writer)
      : socket_(socket), reader_(reader), writer_(writer) {}

  void describe(const ResultColumns& columns, const Formats& formats) override;
  void rows(const Batch& batch, const Formats& formats) override;
  void complete(std::string_view tag) override;
  void notice(const Notice& notice) override;
  void begin_copy_in(size_t columns, Format format) override;
  std::optional<std::string_view> read_copy_data() override;
  void begin_copy_out(size_t columns, Format format) override;
  void write_copy_record(std::string_view record) override;
  void end_copy_out() override;
  void keep_in_touch() override;

  /// Why no more can be read from this client, if that is so.
  const std::optional<Error>& lost() const { return lost_; }

 private:
  std::optional<std::string_view> next_copy_piece();

  const Socket& socket_;
  Reader& reader_;
  Writer& writer_;
  bool copying_in_ = false;
  std::optional<std::string> copy_failure_;  ///< The client's reason for giving up.
  std::optional<Error> lost_;
};

}  // namespace freshet::wire
