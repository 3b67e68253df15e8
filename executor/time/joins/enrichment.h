#pragma once

#include <string_view>
#include <vector>

#include "executor/operators/join/residual.h"
#include "executor/operators/join/side.h"

namespace freshet::join {

/// Makes the result for left rows and their candidates, in batches: the pairs that match, and in an outer join each row
/// that has none, padded. All rows are packed, and are copied.
class Enrichment {
 public:
  Enrichment(Worker& worker, const Side& left, const Residual& residual, Receiver& next)
      : worker_(worker), left_(left), residual_(residual), next_(next) {}

  void add_left(std::string_view row, int64_t weight);

  /// For the left row that was added last.
  void add_candidate(std::string_view row, int64_t copies);

  void flush();

 private:
  struct LeftRow {
    std::string_view row;
    int64_t weight;
    bool matched = false;
  };
  struct Candidate {
    size_t left;
    std::string_view row;
    int64_t weight;  // Of the pair.
  };

  void give_matches();

  Worker& worker_;
  const Side& left_;
  const Residual& residual_;
  Receiver& next_;
  Arena left_bytes_;
  Arena candidate_bytes_;
  std::vector<LeftRow> left_rows_;
  std::vector<Candidate> candidates_;
};

}  // namespace freshet::join
