#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "executor/patterns/entries.h"
#include "executor/patterns/program.h"

namespace freshet::patterns {

struct Arrival {
  int64_t time = 0;
  uint64_t hash = 0;  ///< Of the key.
  Row row = nullptr;
};

/// Takes rows to the workers that own their keys, holds them until their time has come, and puts them in order.
class Intake {
 public:
  /// The rows that may be taken.
  struct Due {
    int64_t horizon = kTimeInfinity;
    bool inclusive = true;

    bool has(int64_t time) const { return time < horizon || (inclusive && time == horizon); }
  };

  /// Gets the rows of each key in order, and a time before which none of those keys is left.
  using Consumer = std::function<void(std::span<const std::span<const Arrival>> keys, int64_t horizon)>;

  Intake(const Program& program, size_t workers);

  /// Also evaluates the conditions that read nothing but the row.
  void push(Worker& worker, const Batch& batch);

  /// The rows pushed since clear().
  size_t size() const;

  /// Once all have pushed: gives on the worker's rows that are due, and holds the others in `table`.
  void release(Worker& worker, OrderedTable& table, Due due, const Consumer& consume);

  /// Once all have released.
  void clear();

 private:
  struct Outbox {
    std::vector<Arrival> rows;
    std::vector<size_t> batch_ends;
  };
  struct alignas(kCacheLine) Sender {
    Arena rows;
    std::vector<Outbox> outboxes;  // By owner.
  };

  void evaluate_truths(const Batch& batch, char* rows, Arena& arena) const;
  bool precedes(const Arrival& a, const Arrival& b) const;
  void add_held(OrderedTable& table, Due& due, std::vector<Arrival>& taken, Arena& arena) const;
  void add_pushed(const Worker& worker, OrderedTable& table, Due due, std::vector<Arrival>& taken) const;
  void give_by_key(std::span<const Arrival> taken, int64_t horizon, const Consumer& consume, Arena& arena) const;

  const Program& program_;
  std::deque<Sender> senders_;
};

}  // namespace freshet::patterns
