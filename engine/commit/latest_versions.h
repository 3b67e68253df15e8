#pragma once

#include "engine/commit/table_changes.h"

namespace freshet {

/// Works out what new versions do to a versioned table, which has the latest version of each key that has not ended.
class LatestVersions {
 public:
  /// `changes` are what earlier versions have done to `committed`. `ended_keys` is as in StreamState.
  LatestVersions(const Relation& table, const Relation& versions, IndexedRows committed, OrderedTable ended_keys,
                 IndexedRows changes = {});

  /// Takes versions in order of arrival. Where one ends its key, its time is raised in place to the watermark and to
  /// the time of the key's latest version.
  void add(const Batch& versions, int64_t watermark = kTimeMinusInfinity);
  void add(std::span<const Piece> pieces);

  /// The packed row of the table with the same key. Valid until the next call.
  std::optional<std::string_view> find_row(const Batch& rows, size_t row) {
    return rows_.find_same(nullptr, rows, row);
  }

  const IndexedRows& changes() const { return rows_.changes(); }
  const OrderedTable& ended_keys() const { return ended_keys_; }

 private:
  enum class Found : uint8_t { Nothing, Row, End };

  /// Unpacks the latest version of the row's key into `latest_`.
  Found find_latest(const Batch& rows, size_t row);

  const Relation& table_;
  const Relation& versions_;
  TableChanges rows_;
  OrderedTable ended_keys_;
  Arena arena_;
  Batch latest_;
  std::string latest_bytes_;
  std::string entry_;
};

}  // namespace freshet
