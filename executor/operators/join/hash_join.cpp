#include "executor/operators/join/hash_join.h"

#include <algorithm>

#include "executor/operators/join/pairing.h"
#include "executor/rows.h"

namespace freshet::join {
namespace {

using Kind = plan::Join::Kind;

/// Pairs of a streamed row and an indexed one.
struct Pairs {
  std::vector<uint32_t> streamed;
  std::vector<uint32_t> indexed;

  size_t size() const { return streamed.size(); }
  void add(uint32_t streamed_row, uint32_t indexed_row) {
    streamed.push_back(streamed_row);
    indexed.push_back(indexed_row);
  }
  void clear() {
    streamed.clear();
    indexed.clear();
  }
};

class HashJoin : public Operator {
 public:
  HashJoin(FlowContext& context, const plan::Node& node, size_t streamed, std::function<const HashIndex&()> index,
           Receiver& next)
      : context_(context),
        side_(node, streamed),
        residual_(context, node),
        search_decides_(!join_of(node).condition && side_.bounds.size() == join_of(node).ranges.size()),
        make_index_(std::move(index)),
        next_(next) {}

  void push(Worker& worker, const Batch& batch) override {
    need_index();
    const Scratch scratch(worker);
    const auto hashes = hash_rows(batch, side_.keys, *scratch);
    matched_.assign(batch.size, 0);
    settled_ = 0;
    const bool pairs = gives_pairs(side_.kind);
    for (uint32_t row = 0; row < batch.size; ++row) {
      const std::span<const uint32_t> found = index_->find(side_, batch, row, hashes[row]);
      if (!pairs && search_decides_) {
        matched_[row] = found.empty() ? 0 : 1;
        continue;
      }
      for (const uint32_t indexed : found) {
        candidates_.add(row, indexed);
        if (candidates_.size() < Batch::kTargetRows) continue;
        join_candidates(worker, batch, row);
        if (next_.satisfied()) return;
        if (!pairs && matched_[row] != 0) break;
      }
    }
    join_candidates(worker, batch, batch.size);
    if (!pairs) give_streamed(worker, batch, *scratch);
  }

  void finish(const Step& /*step*/) override {
    if (side_.kind != Kind::Full) return;
    need_index();
    Worker& worker = context_.crew.first();
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < index_->null_row() && !next_.satisfied();) {
      context_.check_cancelled();
      for (rows.clear(); row < index_->null_row() && rows.size() < Batch::kTargetRows; ++row) {
        if (!indexed_matched_[row]) rows.push_back(row);
      }
      if (rows.empty()) return;
      const Scratch scratch(worker);
      next_.push(worker, index_->side().alone(index_->rows().pick_rows(rows, *scratch), false, *scratch));
    }
  }

  bool satisfied() const override {
    return next_.satisfied() || (index_ != nullptr && index_->empty() && !side_.shows_alone(false));
  }

 private:
  void need_index() {
    if (index_ != nullptr) return;
    index_ = &make_index_();
    if (side_.kind == Kind::Full) indexed_matched_.resize(index_->null_row());
  }

  /// The rows of `batch` before `complete` have no more candidates to come.
  void join_candidates(Worker& worker, const Batch& batch, size_t complete) {
    context_.check_cancelled();
    if (!search_decides_ && candidates_.size() > 0) keep_matches(worker, batch);
    for (size_t i = 0; i < candidates_.size(); ++i) {
      const uint32_t row = candidates_.streamed[i];
      matched_[row] = 1;
      if (!gives_pairs(side_.kind)) continue;
      if (side_.kind == Kind::Full) indexed_matched_[candidates_.indexed[i]] = true;
      pad_unmatched(worker, batch, row);
      add_result(worker, batch, row, candidates_.indexed[i]);
    }
    candidates_.clear();
    if (!gives_pairs(side_.kind)) return;
    pad_unmatched(worker, batch, complete);
    give_results(worker, batch);
  }

  void keep_matches(Worker& worker, const Batch& batch) {
    const Scratch scratch(worker);
    const Batch pairs = gather(batch, candidates_, residual_.wanted(), *scratch);
    size_t kept = 0;
    for (const uint32_t place : residual_.select(worker, pairs, *scratch)) {
      candidates_.streamed[kept] = candidates_.streamed[place];
      candidates_.indexed[kept++] = candidates_.indexed[place];
    }
    candidates_.streamed.resize(kept);
    candidates_.indexed.resize(kept);
  }

  void pad_unmatched(Worker& worker, const Batch& batch, size_t end) {
    if (side_.kind == Kind::Inner) return;
    for (; settled_ < end; ++settled_) {
      if (matched_[settled_] == 0) add_result(worker, batch, settled_, index_->null_row());
    }
  }

  void add_result(Worker& worker, const Batch& batch, uint32_t streamed, uint32_t indexed) {
    results_.add(streamed, indexed);
    if (results_.size() == Batch::kTargetRows) give_results(worker, batch);
  }

  void give_results(Worker& worker, const Batch& batch) {
    if (results_.size() > 0 && !next_.satisfied()) {
      const Scratch scratch(worker);
      Batch pairs = gather(batch, results_, {}, *scratch);
      if (batch.weights != nullptr || index_->rows().weights != nullptr) pairs.weights = weigh_results(batch, *scratch);
      next_.push(worker, pairs);
    }
    results_.clear();
  }

  int64_t* weigh_results(const Batch& batch, Arena& arena) const {
    auto* weights = arena.allocate<int64_t>(results_.size());
    for (size_t i = 0; i < results_.size(); ++i) {
      const int64_t copies = index_->side().versions ? 1 : index_->rows().weight(results_.indexed[i]);
      if (__builtin_mul_overflow(batch.weight(results_.streamed[i]), copies, weights + i)) throw too_many_copies();
    }
    return weights;
  }

  Batch gather(const Batch& batch, const Pairs& pairs, const std::vector<bool>& wanted, Arena& arena) const {
    return gather_pairs(side_, batch, pairs.streamed, index_->rows(), pairs.indexed, wanted, arena);
  }

  void give_streamed(Worker& worker, const Batch& batch, Arena& arena) {
    if (side_.kind == Kind::Mark) {
      const Batch marked = side_.alone(batch, false, arena);
      std::ranges::copy(matched_, marked.columns.back().as<bool>());
      next_.push(worker, marked);
      return;
    }
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < batch.size; ++row) {
      if (side_.shows_alone(matched_[row] != 0)) rows.push_back(row);
    }
    if (!rows.empty()) next_.push(worker, rows.size() == batch.size ? batch : batch.pick_rows(rows, arena));
  }

  const FlowContext& context_;
  Side side_;
  Residual residual_;
  bool search_decides_;  // Every row that the index finds is a match.
  std::function<const HashIndex&()> make_index_;
  const HashIndex* index_ = nullptr;
  Receiver& next_;
  std::vector<bool> indexed_matched_;

  // Of the batch in hand.
  std::vector<uint8_t> matched_;
  uint32_t settled_ = 0;  // The rows before this one have been padded if they have no match.
  Pairs candidates_;
  Pairs results_;
};

}  // namespace
}  // namespace freshet::join

namespace freshet {

std::unique_ptr<Operator> make_hash_join(FlowContext& context, const plan::Node& node, size_t streamed,
                                         std::function<const join::HashIndex&()> index, Receiver& next) {
  return std::make_unique<join::HashJoin>(context, node, streamed, std::move(index), next);
}

}  // namespace freshet
