#pragma once

// What the log and the checkpoints hold. Members and alternatives are stored by position: add at the end.
// A record is a decided fact, so that replaying it cannot fail and gives the same result.

#include <variant>
#include <vector>

#include "catalog/sql_function.h"
#include "executor/state/stream_history.h"
#include "storage/log.h"

namespace freshet {

/// A tick of the clock is a commit that has no rows, and at most moves the watermarks of idle relations.
struct CommitRecord {
  int64_t time = 0;  ///< Never less than that of an earlier one.
  std::vector<Write> writes;

  void fields(auto& archive) { archive(time, writes); }
};

struct CreateRecord {
  std::vector<Relation> relations;
  std::vector<Write> writes;           ///< The first rows of new tables.
  std::vector<SqlFunction> functions;  ///< Each replaces the one with its id, if there is one.
  std::vector<std::string> schemas;

  void fields(auto& archive) { archive(relations, writes, functions, schemas); }
};

struct DropRecord {
  std::vector<RelationId> objects;  ///< Relations and functions, with every view before its inputs.
  std::vector<std::string> schemas;

  void fields(auto& archive) { archive(objects, schemas); }
};

/// CREATE INDEX and DROP INDEX.
struct ReindexRecord {
  std::vector<Relation> relations;  ///< They differ from those of the catalog in their indexes alone.

  void fields(auto& archive) { archive(relations); }
};

/// Expiry is logged because it decides what a later view starts from.
struct ExpireRecord {
  RelationId stream = 0;
  uint64_t first_kept_row = 0;

  void fields(auto& archive) { archive(stream, first_kept_row); }
};

using Record = std::variant<CommitRecord, CreateRecord, DropRecord, ExpireRecord, ReindexRecord>;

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
  std::vector<SqlFunction> functions;
  std::vector<std::string> schemas;
  int64_t clock = kTimeMinusInfinity;

  void fields(auto& archive) { archive(position, next_id, relations, functions, schemas, clock); }
};

}  // namespace freshet
