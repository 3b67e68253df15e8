#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "formats/changes.h"

namespace freshet {

struct SinkSpec {
  RelationPtr relation;  ///< The sink.
  std::string input;     ///< The name of the relation that it reads.
  Schema columns;
  Schema routing;  ///< The expressions of `partition_by`. Unless it is append-only, they depend on the key alone.

  /// Among the columns; may be empty. Unless the input is append-only, no two of its rows have the same key.
  std::vector<uint32_t> key;
  bool append_only = false;
};

/// Takes the changes of a relation to another system, a transaction at a time, on a thread of its own. Changes come
/// from a durable outbox, in which a *position* counts the entries before it. After any exception the engine shows the
/// error, waits, and opens a new sink, so a sink that is destroyed must abandon its open transaction.
class Sink {
 public:
  /// Where the engine ends a transaction. It never parts a Before from its After.
  struct Cuts {
    uint64_t wanted_rows = 100'000;   ///< With this many, at the end of an epoch. Also when no more are waiting.
    uint64_t most_rows = UINT64_MAX;  ///< With this many, even within an epoch.
    int64_t pause_micros = 0;         ///< Having sent all, it lets changes gather for this long.
  };

  virtual ~Sink() = default;

  /// With `wanted_rows` of 1, cuts depend on the outbox alone, so they are the same after a crash.
  virtual Cuts cuts() const { return {}; }

  /// Called first. Returns the position that the target last committed, or 0 if it does not know. The engine goes on
  /// from the greater of that and its own note, which a crash may have left behind.
  virtual uint64_t recover() = 0;

  virtual void begin(uint64_t position) = 0;
  virtual void write(const OutgoingRows& changes) = 0;

  /// Returns once the target has the changes for good, together with `position` if it has transactions.
  virtual void commit(uint64_t position) = 0;
};

}  // namespace freshet
