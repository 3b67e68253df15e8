#pragma once

#include "executor/meters/account.h"
#include "executor/meters/key_sampler.h"
#include "executor/operator.h"

namespace freshet {

/// Stands between two operators. It counts the batches that pass, and charges the second for what it does with them.
class Probe : public Operator {
 public:
  Probe(Account& giver, Account& taker, Receiver& next, KeySampler* sampler = nullptr)
      : giver_(giver), taker_(taker), next_(next), sampler_(sampler) {}

  void push(Worker& worker, const Batch& batch) override { pass(worker, batch, static_cast<int64_t>(batch.size)); }
  bool satisfied() const override { return next_.satisfied(); }

 protected:
  void pass(Worker& worker, const Batch& batch, int64_t rows) {
    const Charge charge(&taker_, worker.index());
    giver_.shares[worker.index()].rows_out.add(rows);
    taker_.shares[worker.index()].rows_in.add(rows);
    if (sampler_ != nullptr) sampler_->offer(worker, batch);
    next_.push(worker, batch);
  }

 private:
  Account& giver_;
  Account& taker_;
  Receiver& next_;
  KeySampler* sampler_;
};

/// Counts each copy of a row, as the client of a plain SELECT would, at the price of a look at every weight.
class WeighingProbe : public Probe {
 public:
  using Probe::Probe;

  void push(Worker& worker, const Batch& batch) override {
    constexpr int64_t kMostCopies = int64_t{1} << 40;  // Keeps a batch's sum from overflowing.
    int64_t rows = 0;
    for (size_t row = 0; row < batch.size; ++row) rows += std::min(batch.weight(row), kMostCopies);
    pass(worker, batch, rows);
  }
};

}  // namespace freshet
