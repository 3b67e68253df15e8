#include "executor/time/joins/enrichment.h"

#include "executor/rows.h"
#include "storage/row_codec.h"

namespace freshet::join {

void Enrichment::add_left(std::string_view row, int64_t weight) {
  if (left_rows_.size() == Batch::kTargetRows) flush();
  left_rows_.push_back({copy_into(left_bytes_, row), weight});
}

void Enrichment::add_candidate(std::string_view row, int64_t copies) {
  if (__builtin_mul_overflow(left_rows_.back().weight, copies, &copies)) throw too_many_copies();
  candidates_.push_back({left_rows_.size() - 1, copy_into(candidate_bytes_, row), copies});
  if (candidates_.size() == Batch::kTargetRows) give_matches();
}

void Enrichment::flush() {
  if (!candidates_.empty()) give_matches();
  if (left_.shows_alone(false)) {
    RowGatherer unmatched(left_.schema);
    for (const LeftRow& left : left_rows_) {
      if (!left.matched) unmatched.borrow(left.row, left.weight);
    }
    const Scratch scratch(worker_);
    if (unmatched.size() > 0) next_.push(worker_, left_.alone(unmatched.take(), false, *scratch));
  }
  left_rows_.clear();
  left_bytes_.reset();
}

void Enrichment::give_matches() {
  const Scratch scratch(worker_);
  const Batch left = Batch::allocate(left_.schema, candidates_.size(), *scratch);
  const Batch right = Batch::allocate(left_.other_schema, candidates_.size(), *scratch);
  Batch pairs = side_by_side(left, right);
  pairs.weights = scratch->allocate<int64_t>(pairs.size);
  for (size_t i = 0; i < pairs.size; ++i) {
    std::string_view left_row = left_rows_[candidates_[i].left].row;
    read_packed(left_row, left, i);
    read_packed(candidates_[i].row, right, i);
    pairs.weights[i] = candidates_[i].weight;
  }
  const std::span<const uint32_t> matches = residual_.select(worker_, pairs, *scratch);
  for (const uint32_t place : matches) left_rows_[candidates_[place].left].matched = true;
  candidates_.clear();
  if (!matches.empty()) next_.push(worker_, matches.size() == pairs.size ? pairs : pairs.pick_rows(matches, *scratch));
  candidate_bytes_.reset();
}

}  // namespace freshet::join
