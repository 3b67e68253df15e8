#pragma once

#include <functional>
#include <optional>

#include "engine/statements/row_writer.h"
#include "formats/copy_decoder.h"

namespace freshet {

/// Takes the decoded blocks of a COPY FROM, in any format, to the target. A bad row fails the statement, or with
/// ON_ERROR ignore goes to freshet.dead_letters in the same transaction.
class CopyLoader {
 public:
  /// One block on its way.
  struct Load {
    Arena arena;
    DecodedBlock decoded;
    std::function<uint64_t(size_t row)> line_of_row;
    Piece staged;
    /// If set, gives `decoded.rows` again at any later time, and keeps so many bytes for that.
    std::function<Batch(Arena&)> decode_again;
    uint64_t kept_bytes = 0;
  };

  CopyLoader(Execution& execution, const planned::CopyFrom& copy);

  /// Completes and checks the rows, and stages a stream's. Safe on any thread.
  void prepare(Load& load);

  /// Then this, in the order of the data. Throws the block's failure.
  void write(Load& load);

  /// Returns the number of rows.
  uint64_t finish();

 private:
  Piece stage(const Load& load);
  void complete_what_can_be(Load& load) const;

  /// Returns the number that the table took.
  size_t insert(Load& load);
  void set_aside(std::vector<CopyFailure>& skipped);

  Execution& execution_;
  const Relation& target_;
  bool skips_bad_rows_;
  std::vector<std::optional<uint32_t>> fields_;  // For each visible column, the field that it merely is.
  RowCompleter completer_;
  RowWriter writer_;
  std::optional<RowWriter> dead_letters_;
  uint64_t lines_ = 0;
  uint64_t rows_ = 0;
  uint64_t skipped_ = 0;
  std::string first_skipped_;
};

}  // namespace freshet
