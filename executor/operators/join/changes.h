#pragma once

// How a view keeps the rows of one side. An entry is the ordered keys and a zero byte, which together are its key, then
// the ordered value of the side's order column if there is one, and then the packed row. It lies in its key's shard.
// A version has its time and its arrival, both reversed, in the place of that value.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/ordering.h"
#include "executor/operator.h"
#include "executor/operators/join/side.h"
#include "executor/state/shuffle.h"
#include "storage/bytes.h"

namespace freshet::join {

/// The packed row of an entry.
std::string_view row_of(const Side& side, std::string_view entry);
std::string_view row_of(const Side& side, std::string_view entry, size_t key_size);

/// The size of an entry's key.
size_t key_size_of(const Side& side, std::string_view entry);

/// A column of a packed row: one that is laid out as a bigint, or a boolean.
std::optional<int64_t> time_in(const Side& side, std::string_view row, uint32_t column);
bool is_true_in(const Side& side, std::string_view row, uint32_t column);

/// Appends a form in which greater values come first.
void append_reversed(std::string& out, int64_t value);

/// Turns a key and an ordered value into the edge that they set for a search of the other side: the least entry that is
/// inside a lower bound, or outside an upper one.
void make_edge(std::string& key_and_value, const Side::Bound& bound);

/// A change to an entry. The entries of the other side from lower() on and before upper() are its candidates.
struct Change {
  /// Follows the entry, and is followed by the two edges.
  struct Sizes {
    uint32_t key = 0;
    uint32_t lower = 0;
    uint32_t upper = 0;
  };

  int64_t weight = 0;
  const char* bytes = nullptr;
  uint32_t size = 0;
  Shard shard = 0;

  Sizes sizes() const { return load_bytes<Sizes>(bytes + size); }
  std::string_view entry() const { return {bytes, size}; }
  std::string_view key() const { return {bytes, sizes().key}; }
  std::string_view lower() const { return {bytes + size + sizeof(Sizes), sizes().lower}; }
  std::string_view upper() const { return {bytes + size + sizeof(Sizes) + sizes().lower, sizes().upper}; }
};

/// Makes changes of rows. What it gives is valid until the next call.
class Encoder {
 public:
  /// As in a Change.
  struct Search {
    size_t key_size = 0;
    std::string_view lower;
    std::string_view upper;
  };

  explicit Encoder(const Side& side) : side_(side) {}

  /// The entry, and then what follows it in a Change.
  std::pair<std::string_view, std::string_view> encode(const Batch& batch, size_t row);

  /// By the key of `row`, and by its bounds unless a row is given for each.
  Search search_of(const Batch& batch, size_t row, std::span<const uint32_t> rows_by_bound);

 private:
  void tighten(size_t start, const Side::Bound& bound, const Batch& batch, size_t row);

  const Side& side_;
  std::string entry_;
  std::string trailer_;
  std::string edge_;
};

/// Takes one step's changes of a side to the workers that own their keys.
class Changes {
 public:
  Changes(const Side& side, size_t workers) : side_(side), shuffle_(workers) {}

  /// Returns the rows that can match nothing, which it leaves out.
  std::span<const uint32_t> send(const Worker& worker, const Batch& batch, Arena& arena);

  size_t size() const { return shuffle_.size(); }

  /// The worker's changes in the order of their entries, with those to one entry summed and none of weight 0.
  std::vector<Change> receive(const Worker& worker) const;

  /// Adds them to the worker's part of the side instead.
  void store(const Worker& worker, OrderedTable& rows) const;

  /// Ends the life of all changes.
  void clear() { shuffle_.clear(); }

 private:
  const Side& side_;
  Shuffle shuffle_;
};

/// An input whose rows go to the owners of their keys. Those that can match nothing are dropped.
struct ExchangedSide : Receiver {
  ExchangedSide(const plan::Node& node, size_t input, size_t workers) : side(node, input), changes(side, workers) {}

  void push(Worker& worker, const Batch& batch) override { changes.send(worker, batch, *Scratch(worker)); }

  Side side;
  Changes changes;
};

}  // namespace freshet::join
