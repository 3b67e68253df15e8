#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "executor/patterns/search/tracer.h"

namespace freshet::patterns {

/// Turns matches into output rows. For one thread.
class Measures {
 public:
  Measures(const Program& program, Audience& audience);

  /// Shows the partition's next match. Does nothing and returns false if NEXT reads a row that has not come.
  bool show(const Partition& partition, const Path& path);
  void show_unmatched(const Partition& partition, Position position);

  /// Gives the audience the rows that have been gathered.
  void flush();

 private:
  /// Rows of the match that have one label.
  struct Span {
    Position begin = 0;
    Position end = 0;
    int64_t before = 0;  // The rows in earlier spans.
    Label label = 0;
  };

  /// An input column of the formula that is a slot.
  struct Source {
    uint32_t slot = 0;
    uint32_t column = 0;
    std::vector<Span> spans;  // The rows of its variables.

    size_t next_span = 0;  // From here on, for an aggregate: how far it has come.
    Position folded = 0;
    std::string state;
    std::unordered_set<std::string> seen;
  };

  void select_rows(Source& source, const Path& path) const;
  std::optional<Position> navigate(const Source& source, Position upto) const;
  bool fold(Source& source, const Partition& partition, Position upto);
  int64_t row_time(const Partition& partition, const Path& path) const;

  /// Shows `position`, to which the rows of the match before `upto` are the running ones.
  void show_row(const Partition& partition, const Path& path, Position position, Position upto);
  void end_row(Row row, bool matched);

  const Program& program_;
  Audience& audience_;
  std::vector<Source> sources_;
  std::vector<std::unique_ptr<Fold>> folds_;
  Arena columns_;
  Batch gathered_;
  Arena text_;
  Arena scratch_;
  CallContext calls_;
};

}  // namespace freshet::patterns
