#pragma once

// What the log and the checkpoints hold. Members and alternatives are stored by position: add at the end.
// A record is a decided fact, so that replaying it cannot fail and gives the same result.

#include <variant>
#include <vector>

#include "executor/state/stream_history.h"
#include "storage/log.h"

namespace freshet {

struct CommitRecord {
  int64_t time = 0;
  std::vector<Write> writes;

  void fields(auto& archive) { archive(time, writes); }
};

struct CreateRecord {
  std::vector<Relation> relations;

  void fields(auto& archive) { archive(relations); }
};

struct DropRecord {
  std::vector<RelationId> relations;  ///< Every view before its inputs.

  void fields(auto& archive) { archive(relations); }
};

/// Expiry is logged because it decides what a later view starts from.
struct ExpireRecord {
  RelationId stream = 0;
  uint64_t first_kept_row = 0;

  void fields(auto& archive) { archive(stream, first_kept_row); }
};

using Record = std::variant<CommitRecord, CreateRecord, DropRecord, ExpireRecord>;

/// The part of a checkpoint that is in no state table.
struct Manifest {
  struct Item {
    Relation relation;
    StreamStatus stream;

    void fields(auto& archive) { archive(relation, stream); }
  };

  LogPosition position = 0;  ///< Of the last record that the checkpoint covers.
  RelationId next_id = 0;
  std::vector<Item> relations;

  void fields(auto& archive) { archive(position, next_id, relations); }
};

}  // namespace freshet
