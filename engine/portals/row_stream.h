#pragma once

#include <functional>
#include <optional>

#include "common/batch.h"

namespace freshet {

using RowConsumer = std::function<void(const Batch&)>;

/// A running result, which a portal reads some rows at a time. It owns all that it needs, since it may outlive the
/// transaction that opened it. Only the session's thread uses it. Destroying it stops it.
class RowStream {
 public:
  virtual ~RowStream() = default;

  /// The next rows, with no weights and valid until the next call, or none at the end. It never waits for others: a
  /// stream that has no rows for now gives an empty batch, and rings the session's Doorbell once it has more.
  virtual std::optional<Batch> next() = 0;

  /// The same, for a reader that has use for no more than `wanted` rows just now. It may still be given more.
  virtual std::optional<Batch> next_few(uint64_t /*wanted*/) { return next(); }

  /// Throws if the rest of the last batch may no longer be shown.
  virtual void confirm() {}

  /// Says that the rows given so far may not have reached the client.
  virtual void abandon() {}

  /// A shortcut for a reader that wants every row: gives them all to `consume`, if this stream can do so faster than
  /// by next(). Returns whether it did.
  virtual bool drain(const RowConsumer& /*consume*/) { return false; }
};

}  // namespace freshet
