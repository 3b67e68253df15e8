#pragma once

#include <optional>

#include "engine/client.h"
#include "server/wire/reader.h"
#include "server/wire/writer.h"

namespace freshet::wire {

/// The engine's view of the client while one Query message runs.
class WireClient final : public Client {
 public:
  WireClient(Reader& reader, Writer& writer) : reader_(reader), writer_(writer) {}

  void describe(const Schema& columns) override;
  void rows(const Batch& batch) override;
  void complete(std::string_view tag) override;
  void notice(const Notice& notice) override;
  void begin_copy_in(size_t columns) override;
  std::optional<std::string_view> read_copy_data() override;
  void begin_copy_out(size_t columns) override;
  void write_copy_record(std::string_view record) override;
  void end_copy_out() override;

  bool completed_any() const { return completed_any_; }

  /// Why no more can be read from this client, if that is so.
  const std::optional<Error>& lost() const { return lost_; }

 private:
  std::optional<std::string_view> next_copy_piece();

  Reader& reader_;
  Writer& writer_;
  bool completed_any_ = false;
  bool copying_in_ = false;
  std::optional<std::string> copy_failure_;  ///< The client's reason for giving up.
  std::optional<Error> lost_;
};

}  // namespace freshet::wire
