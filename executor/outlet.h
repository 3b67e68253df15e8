#pragma once

#include <unordered_map>
#include <vector>

#include "executor/dataflow.h"

namespace freshet {

/// The inlets that read one relation. Where many have a guard on one column, each of those is given only the rows with
/// its value there, so a row costs the same however many rules it does not concern.
class Outlet {
 public:
  Outlet() = default;
  explicit Outlet(std::span<const Dataflow::Inlet> inlets);

  std::span<const Dataflow::Inlet> inlets() const { return inlets_; }
  void add(const Dataflow::Inlet& inlet);
  void remove(std::span<const Dataflow::Inlet> inlets);

  /// With so many rows in one push, each value has a batch that is worth its while.
  size_t rows_worth_gathering() const;

  /// The batches have the relation's columns. Different workers push at the same time.
  void push(Worker& worker, std::span<const Batch> batches) const;

 private:
  struct Index {
    uint32_t column = 0;
    std::vector<Dataflow::Inlet> all;
    std::unordered_map<uint64_t, uint32_t> places;        // In `lists`, by the key of a value.
    std::vector<std::vector<Dataflow::Inlet>> lists{{}};  // The first takes the rows with NULL.

    /// Until then, the filters themselves are faster.
    bool is_used() const { return lists.size() > 8; }
  };

  static void route(Worker& worker, const Index& index, std::span<const Batch> batches);

  std::vector<Dataflow::Inlet> inlets_;
  std::vector<Dataflow::Inlet> unguarded_;
  std::vector<Index> indexes_;
};

}  // namespace freshet
