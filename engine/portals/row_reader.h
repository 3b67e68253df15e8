#pragma once

#include <memory>
#include <optional>

#include "engine/portals/row_stream.h"
#include "engine/sessions/interrupts.h"

namespace freshet {

/// A place in a RowStream, from which any number of rows can be taken.
class RowReader {
 public:
  struct Count {
    uint64_t rows = 0;
    bool ended = false;  ///< Known only when a row was asked for that is not there.
  };

  explicit RowReader(std::unique_ptr<RowStream> stream) : stream_(std::move(stream)) {}

  /// As RowStream::next(), but never more than `most` rows.
  std::optional<Batch> take(uint64_t most);

  /// Gives `consume` the rows up to the limit or the end. With a limit, it waits for the first row but for no other.
  Count read(Interrupts& interrupts, std::optional<uint64_t> limit, const RowConsumer& consume);

  /// Stops the stream, because rows may have been lost. Any later read is an error, so that no one misses the gap.
  void fail();

 private:
  void require_intact() const;
  Count read_batches(Interrupts& interrupts, std::optional<uint64_t> limit, const RowConsumer& consume);

  std::unique_ptr<RowStream> stream_;  // Null at the end, so that its snapshot goes.
  Batch batch_;                        // The stream's last.
  size_t taken_ = 0;                   // Of that batch.
  bool failed_ = false;
};

}  // namespace freshet
