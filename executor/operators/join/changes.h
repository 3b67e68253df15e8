#pragma once

// How a view keeps the rows of one side. An entry is the ordered keys and a zero byte, which together are its key, then
// the ordered value of the side's order column if there is one, and then the packed row. It lies in its key's shard.
// A version has its time and its arrival, both reversed, in the place of that value.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/ordering.h"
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

/// Takes one step's changes of a side to the workers that own their keys.
class Changes {
 public:
  Changes(const Side& side, size_t workers) : side_(side), shuffle_(workers) {}

  /// Returns the rows that can match nothing, which it leaves out.
  std::span<const uint32_t> send(const Worker& worker, const Batch& batch, Arena& arena);

  size_t size() const { return shuffle_.size(); }

  /// The worker's changes in the order of their entries, with those to one entry summed and none of weight 0.
  std::vector<Change> receive(const Worker& worker) const;

  /// Ends the life of all changes.
  void clear() { shuffle_.clear(); }

 private:
  const Side& side_;
  Shuffle shuffle_;
};

}  // namespace freshet::join
