#pragma once

#include <vector>

#include "executor/snapshot.h"

namespace freshet {

/// Rows that a statement sets aside for later: in memory, and in a file if there are many.
class Spool {
 public:
  Spool(RowFiles& files, Schema schema) : schema_(std::move(schema)), stager_(files, {}) {}

  const Schema& schema() const { return schema_; }
  const std::vector<Piece>& pieces() const { return pieces_; }

  void add(const Batch& batch) {
    if (batch.size > 0) pieces_.push_back(stager_.stage(batch));
  }

  /// In the order in which they came.
  void read(const BatchConsumer& consume) const {
    const std::vector all(schema_.size(), true);
    Arena arena;
    for (const Piece& piece : pieces_) {
      arena.reset();
      if (!consume(piece.read(schema_, all, arena))) return;
    }
  }
  void for_each(const auto& visit) const {
    read([&](const Batch& batch) {
      visit(batch);
      return true;
    });
  }

 private:
  Schema schema_;
  Stager stager_;
  std::vector<Piece> pieces_;
};

}  // namespace freshet
