#pragma once

// The table freshet.ingest_keys, which has a row for each recent request with an idempotency key. A row is part of the
// commit that it tells of, so a crash keeps both or neither.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/commit/live_state.h"

namespace freshet {

inline constexpr int64_t kIngestKeyLifetime = kMicrosPerDay;
inline constexpr size_t kMaxIngestKeys = 1'000'000;  ///< Beyond this, the oldest go early.

struct IngestKey {
  RelationId relation = 0;
  RoleId role = 0;
  std::string text;
};

/// A row of the table.
struct KeyedAnswer {
  /// A Notice that owns its code. Members are stored by position: add at the end.
  struct Remark {
    Notice::Severity severity{};
    std::string code;
    std::string message;
    std::string hint;

    void fields(auto& archive) { archive(severity, code, message, hint); }
  };

  IngestKey key;
  int64_t committed_at = 0;
  std::string digest;
  uint64_t rows = 0;
  std::vector<Remark> remarks;

  void add(std::span<const Notice> notices);
};

RelationPtr ingest_keys_in(const Catalog& catalog);

/// None if the key is unknown or has expired.
std::optional<KeyedAnswer> find_answer(const Snapshot& snapshot, const IngestKey& key, int64_t now);

/// What a transaction writes to the table: an answer that lacks the time and the notices of its commit.
Piece stage_draft(const Relation& table, const KeyedAnswer& answer, Stager& stager);

/// Completes the draft, if the decided commit has one. Old keys go here too, where no two commits can conflict over
/// them.
void settle_ingest_key(const LiveState& state, RowFiles& files, CommitRecord& record, std::span<const Notice> notices);

/// The changes that add an answer to the table's rows and take old ones out. Throws 23505 if its key is in use.
OrderedTable changes_to_remember(const Relation& table, IndexedRows rows, const KeyedAnswer& answer, size_t max_keys);

}  // namespace freshet
