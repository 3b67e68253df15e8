#pragma once

// Stored in data folders: add members at the end.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/archive.h"
#include "connectors/kafka/topic.h"

namespace freshet::kafka {

/// Tells a record from that of another topic of the same name, for which the protocol that we speak has no other means.
struct Stamp {
  int64_t offset = 0;
  int64_t timestamp = 0;  ///< In milliseconds; -1 if it has none.

  bool operator==(const Stamp&) const = default;
  void fields(auto& archive) { archive(offset, timestamp); }
};

struct Position {
  struct Partition {
    int64_t next = 0;
    int64_t load_end = 0;       ///< Its end at CREATE.
    std::optional<Stamp> last;  ///< Of the last record that was read. Transactions' markers may lie after it.

    void fields(auto& archive) { archive(next, load_end, last); }
  };

  std::vector<Partition> partitions;

  bool is_loaded() const;
  std::vector<int64_t> offsets() const;

  /// Throws unless reading can go on from here with nothing left out.
  void check_within(const Client& client, const Bounds& bounds) const;

  void fields(auto& archive) { archive(partitions); }
};

/// The records of one chunk: all that a consumer sees from `first` to `last`.
struct Stretch {
  int32_t partition = 0;
  int64_t first = 0;
  Stamp last;

  void fields(auto& archive) { archive(partition, first, last); }
};

using Recipe = std::vector<Stretch>;

/// "0:17, 1:42", as RESET TO takes it.
std::string offsets_text(std::span<const int64_t> offsets);

/// For a topic that shows `sign` of not being the one that was read.
Error replaced_topic(const Client& client, std::string_view sign);

}  // namespace freshet::kafka
