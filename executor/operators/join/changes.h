#pragma once

// How a view keeps the rows of one side. An entry is the ordered keys and a zero byte, which together are its key, then
// the ordered value of the side's order column if there is one, and then the packed row. It lies in its key's shard.
// A version has its time and its arrival, both reversed, in the place of that value.

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/ordering.h"
#include "executor/crew.h"
#include "executor/operators/join/side.h"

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
  uint64_t head = 0;  ///< The first bytes of the entry, which settle most comparisons.
  int64_t weight = 0;
  const char* bytes = nullptr;  ///< The entry and the two edges.
  uint32_t size = 0;
  uint32_t key_size = 0;
  uint32_t lower_size = 0;
  uint32_t upper_size = 0;
  Shard shard = 0;

  std::string_view entry() const { return {bytes, size}; }
  std::string_view key() const { return {bytes, key_size}; }
  std::string_view lower() const { return {bytes + size, lower_size}; }
  std::string_view upper() const { return {bytes + size + lower_size, upper_size}; }
};

/// Takes one step's changes of a side to the workers that own their keys.
class Exchange {
 public:
  Exchange(const Side& side, size_t workers);

  /// Returns the rows that can match nothing, which it leaves out.
  std::span<const uint32_t> send(const Worker& worker, const Batch& batch, Arena& arena);

  size_t size() const;

  /// The worker's changes in the order of their entries, with those to one entry summed and none of weight 0.
  std::vector<Change> receive(const Worker& worker);

  /// Ends the life of all changes.
  void clear();

 private:
  struct alignas(kCacheLine) Sender {
    Arena bytes;
    std::vector<std::vector<Change>> outboxes;  // By owner.
    size_t sent = 0;
  };

  const Side& side_;
  std::deque<Sender> senders_;
};

}  // namespace freshet::join
