#pragma once

#include <deque>
#include <unordered_map>

#include "executor/meters/account.h"
#include "executor/meters/key_sampler.h"

namespace freshet {

/// What a node of a plan has done so far. A row that is taken back counts as one, like a row that is added.
struct OperatorFigures {
  enum class Part : uint8_t {
    None,    ///< It has not run, and has no figures.
    Fused,   ///< The operator above does its work, and has its figures.
    Source,  ///< It takes no rows from another node.
    Inner,
  };

  Part part = Part::None;
  int64_t rows_in = 0;
  int64_t rows_out = 0;
  int64_t nanos = 0;
  int64_t peak_bytes = 0;  ///< In a plain SELECT.

  bool keeps_state = false;  ///< This and the rest are a view's.
  int64_t entries = 0;
  int64_t bytes = 0;
};

struct OperatorMeter : Account {
  using Account::Account;

  bool keeps_state = false;
  Tally entries;
  Tally bytes;
};

/// The meters of one running plan. They are set up by one thread before any other has them; from then on the const
/// members are safe on any thread, wait for no epoch, and may outlive the plan.
class FlowMeters {
 public:
  FlowMeters(const plan::Node& root, size_t workers);

  OperatorMeter& of(const plan::Node& node);

  /// Says that the operator of `node` takes the rows of `source`, and does the work of the nodes in between.
  void fuse(const plan::Node& node, const plan::Node& source);

  /// As KeyReader::of(). Null if there is nothing to sample.
  KeySampler* add_sampler(const plan::Node& node, size_t side, const plan::Node& source);

  /// For each node, parents first and inputs from left to right.
  std::vector<OperatorFigures> operators() const;

  /// The rows that all scans have given, and the time of all operators and of the result.
  int64_t rows_scanned() const;
  int64_t nanos() const;

  const std::deque<KeySampler>& samplers() const { return samplers_; }

  Account result;  ///< Of what takes the plan's rows.
  Tally partial_matches;

 private:
  struct Slot {
    bool is_scan = false;
    bool has_inputs = false;
    bool fused = false;
    std::unique_ptr<OperatorMeter> meter;
  };

  void add_slots(const plan::Node& node);

  std::vector<Slot> slots_;
  std::unordered_map<const plan::Node*, size_t> places_;
  std::deque<KeySampler> samplers_;
};

}  // namespace freshet
