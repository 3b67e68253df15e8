#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/postgres/chunk_builder.h"
#include "connectors/postgres/upstream.h"

namespace freshet::postgres {

/// How far a target has come. Once it is loaded, its text is the LSN, a space and the lineage.
struct Position {
  static constexpr std::string_view kNew = "new";
  static constexpr std::string_view kReset = "snapshot";  ///< It has rows, which are to be replaced.

  std::optional<Lsn> lsn;
  std::string lineage;

  static Position parse(std::string_view text);
  std::string text() const;
};

/// The error for a target that has missed changes, or may have.
Error gap(const SourceTarget& target, std::string_view cause);

/// One target and the table that it follows.
class Replica {
 public:
  /// Throws if the table is not the one that the target was loaded from.
  Replica(uint32_t index, const SourceTarget& target, Upstream& upstream);

  /// The same check again, since the log has no word of a table or column that is dropped.
  void verify(Upstream& upstream) const;

  /// These ignore other tables, and the transactions that the target has or will get from its snapshot.
  void apply(const pgoutput::Layout& layout);
  void apply(const pgoutput::Change& change, const pgoutput::Begin& transaction, Arena& arena);
  void apply(const pgoutput::Truncate& truncate, const pgoutput::Begin& transaction, Arena& arena);

  /// Says that it has been given all that precedes `lsn`.
  void advance(Lsn lsn) { position_.lsn = std::max(position_.lsn.value_or(0), lsn); }

  bool loaded() const { return position_.lsn.has_value(); }
  const Position& position() const { return position_; }
  const RemoteTable& table() const { return table_; }
  const SourceTarget& target() const { return rows_.target(); }
  ChunkBuilder& rows() { return rows_; }

 private:
  bool lacks(const pgoutput::Begin& transaction) const { return loaded() && transaction.commit >= *position_.lsn; }
  void require_lineage(const PublishedTable& table) const;
  void find_places();
  Tuple fields_of(const Tuple& tuple) const;

  ChunkBuilder rows_;
  Position position_;
  PublishedTable table_;
  pgoutput::Layout layout_;

  /// Of each field in the layout. Found at the first change that counts, since those before may have other columns.
  std::vector<size_t> places_;
};

}  // namespace freshet::postgres
