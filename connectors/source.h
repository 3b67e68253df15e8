#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "formats/changes.h"

namespace freshet {

/// A stream or table that a source feeds.
struct SourceTarget {
  RelationPtr relation;
  Schema fields;                      ///< Its columns that are not generated.
  std::vector<std::string> metadata;  ///< For each field: what METADATA FROM names, or else empty.
  std::vector<uint32_t> key;          ///< Of a table, among the fields. A stream has none.
  std::string position;               ///< In the connector's own form. All before it has been committed.
};

/// What could not become a row.
struct DeadLetter {
  std::string position;  ///< For people, such as "partition 3, offset 17".
  std::optional<std::string> key;
  std::optional<std::string> value;
  std::string reason;
};

/// Consecutive rows of one partition, best about Batch::kTargetRows of them. Valid until the source is next called.
struct SourceChunk {
  uint32_t target = 0;
  int32_t partition = 0;
  IncomingRows incoming;  ///< The target's fields.
  std::vector<DeadLetter> dead_letters;

  /// Where a row came from, for one that the engine refuses. Without it, the row is shown as text.
  std::function<DeadLetter(size_t row)> origin;

  /// A Put that the engine refuses removes the row with its key, which the other system no longer has.
  bool refusal_removes = false;
};

struct SourcePoll {
  /// Where a target stands once the chunks are in.
  struct Standing {
    std::string position;
    bool loaded = true;  ///< It has all that was there when it was created. Lookup joins wait for that.
  };

  struct Partition {
    int32_t id = 0;
    bool caught_up = false;  ///< It is known to be read to its end right now, which is never so in an outage.
  };

  std::vector<SourceChunk> chunks;

  /// One for each target. None in the midst of what must show whole: the engine then keeps the chunks for a later
  /// commit. A position that differs costs a commit even without rows, so an idle source should move it seldom.
  std::vector<Standing> standings;

  /// All partitions, of every target. Each has a watermark of its own.
  std::vector<Partition> partitions;

  /// If not empty, reread() can give the commit's very chunks again, so the log of a stream that keeps no rows holds
  /// just this.
  std::string recipe;

  int64_t wait_micros = 0;  ///< How long the engine may sleep before it polls again.
  bool finished = false;    ///< No more rows will ever come.

  // For freshet.sources.
  std::string place;           ///< The position, for people. If empty, it and the lag stay as they were.
  std::optional<int64_t> lag;  ///< What is still to be read: records, or bytes of a database's log.
  std::string trouble;         ///< What the source is riding out by itself, if anything.
};

/// Where rows come from when no client writes them. The engine polls it on a thread of its own, and commits the rows
/// together with the positions before it polls again. After any exception it shows the error, waits, and opens a new
/// source at the last positions that it committed.
class Source {
 public:
  virtual ~Source() = default;

  /// May wait for rows, but returns within a fraction of a second. `now` is the clock's time.
  virtual SourcePoll poll(int64_t now, Arena& arena) = 0;

  /// Says that the positions of the last poll are durable.
  virtual void confirm() {}

  /// For recovery, in place of any poll. Recipes come in the order in which they were made. Throws if the other system
  /// cannot be reached. Records that it no longer has are left out.
  virtual std::vector<SourceChunk> reread(std::string_view /*recipe*/, Arena& /*arena*/) { return {}; }
};

}  // namespace freshet
