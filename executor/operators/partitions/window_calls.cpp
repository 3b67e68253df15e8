#include "executor/operators/partitions/window_calls.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <optional>
#include <utility>

#include "storage/row_codec.h"

namespace freshet {
namespace {

using Kind = plan::WindowCall::Kind;
using AggregateKind = plan::AggregateCall::Kind;

/// How many rows a collector may read and bytes it may give, in all the frames of a partition.
constexpr size_t kMaxCollected = size_t{1} << 30;

plan::Frame shortened(plan::Frame frame, int64_t rows) {
  if (frame.unit == plan::Frame::Unit::Rows) frame.start.offset -= rows;
  return frame;
}

/// Fills the column of one call.
class Evaluation {
 public:
  Evaluation(const plan::Window& window, size_t index, const OrderedPartition& partition, const Omitted& omitted,
             CallResults& results, Arena& arena)
      : call_(window.calls[index]),
        partition_(partition),
        prefix_(omitted.prefix),
        fold_(omitted.fold),
        fold_place_(omitted.place),
        size_(partition.rows.size),
        frame_(shortened(call_.frame, omitted.rows)),
        frames_(partition, frame_, window.order),
        output_(results.values),
        width_(output_.type.width()),
        failures_(results.failures),
        context_{.arena = &arena} {}

  void run() {
    const auto count = static_cast<double>(size_);
    switch (call_.kind) {
      case Kind::RowNumber:
        return fill<int64_t>([&](size_t row) { return prefix_.rows + static_cast<int64_t>(row) + 1; });
      case Kind::Rank:
        return fill<int64_t>([&](size_t row) {
          const auto begin = static_cast<int64_t>(partition_.peers(row).begin);
          return prefix_.rows + (begin > 0 ? begin : -prefix_.peers) + 1;
        });
      case Kind::DenseRank:
        return fill<int64_t>([&](size_t row) { return prefix_.groups + partition_.group_of[row] + 1; });
      case Kind::PercentRank:
        return fill<double>(
            [&](size_t row) { return static_cast<double>(partition_.peers(row).begin) / std::max(count - 1, 1.0); });
      case Kind::CumeDist:
        return fill<double>([&](size_t row) { return static_cast<double>(partition_.peers(row).end) / count; });
      case Kind::Ntile:
        return tiles();
      case Kind::Lag:
      case Kind::Lead:
        return neighbours();
      case Kind::FirstValue:
      case Kind::LastValue:
      case Kind::NthValue:
        return values_in_frames();
      case Kind::Aggregate:
        break;
    }
    if (call_.aggregate.kind == AggregateKind::Accumulate) return accumulate();
    if (call_.aggregate.kind == AggregateKind::Collect) return collect();
    extremes();
  }

 private:
  const Column& input(uint32_t column) const { return partition_.rows.columns[column]; }
  const void* argument(size_t index, size_t row) const { return input(call_.arguments[index]).at(row); }
  std::optional<int64_t> integer(size_t index, size_t row) const {
    const void* datum = argument(index, row);
    if (datum == nullptr) return std::nullopt;
    return *static_cast<const int32_t*>(datum);
  }

  /// The datum that the prefix has for this call, or a null pointer. `room` is as wide as any datum.
  const void* carried(Decimal& room) const {
    std::string_view packed = fold_;
    return !packed.empty() && read_packed(packed, output_.type.layout(), &room) ? &room : nullptr;
  }

  void* place(size_t row) const { return static_cast<char*>(output_.values) + row * width_; }

  /// Long text is shared: all of it outlives the results.
  void set(size_t row, const void* datum) const {
    output_.nulls[row] = datum == nullptr ? 1 : 0;
    if (datum != nullptr) std::memcpy(place(row), datum, width_);
  }

  void fail(size_t row, const Error& error) {
    set(row, nullptr);
    failures_.try_emplace(row, error);
  }

  template <class T>
  void fill(const auto& value_of) const {
    for (size_t row = 0; row < size_; ++row) output_.as<T>()[row] = static_cast<T>(value_of(row));
  }

  /// The first tiles take the rows that are left over.
  void tiles() {
    const std::optional<int64_t> count = integer(0, 0);
    if (!count || *count <= 0) {
      for (size_t row = 0; row < size_; ++row) {
        set(row, nullptr);
        if (count) fail(row, {sqlstate::kInvalidArgumentForNtile, "argument of ntile must be greater than zero"});
      }
      return;
    }
    const size_t small = size_ / static_cast<size_t>(*count);
    const size_t large_tiles = size_ % static_cast<size_t>(*count);
    fill<int32_t>([&](size_t row) {
      return 1 + (row < large_tiles * (small + 1) ? row / (small + 1) : (row - large_tiles) / small);
    });
  }

  void neighbours() const {
    for (size_t row = 0; row < size_; ++row) {
      const std::optional<int64_t> offset = call_.arguments.size() > 1 ? integer(1, row) : 1;
      if (!offset) {
        set(row, nullptr);
        continue;
      }
      const size_t other = row + static_cast<size_t>(call_.kind == Kind::Lag ? -*offset : *offset);
      set(row, other < size_ ? argument(0, other) : call_.arguments.size() > 2 ? argument(2, row) : nullptr);
    }
  }

  void values_in_frames() {
    Decimal room;
    const void* earlier = carried(room);
    for (size_t row = 0; row < size_; ++row) {
      const FrameRows frame = frames_.next();
      std::optional<int64_t> number = call_.kind == Kind::NthValue ? integer(1, row) : 1;
      set(row, earlier);
      if (!number || (call_.kind == Kind::FirstValue && !fold_.empty())) continue;
      if (*number <= 0) {
        fail(row, {sqlstate::kInvalidArgumentForNthValue, "argument of nth_value must be greater than zero"});
        continue;
      }
      size_t index = static_cast<size_t>(*number) - 1;
      if (call_.kind == Kind::LastValue) index = frame[0].size() + frame[1].size() + frame[2].size() - 1;
      for (const RowSpan span : frame) {
        if (index < span.size()) {
          set(row, argument(0, span.begin + index));
          break;
        }
        index -= span.size();
      }
    }
  }

  /// Calls `compute(before, frame, result)` for each frame that differs from the one before it.
  void for_each_frame(const auto& compute) {
    FrameRows before;
    Outcome outcome = Outcome::Null;
    for (size_t row = 0; row < size_; ++row) {
      const FrameRows frame = frames_.next();
      if (row == 0 || frame != before) {
        outcome = compute(before, frame, place(row));
        output_.nulls[row] = outcome == Outcome::Value ? 0 : 1;
      } else {
        set(row, output_.at(row - 1));
      }
      if (outcome == Outcome::Failed) fail(row, *context_.error);
      before = frame;
    }
  }

  void accumulate() {
    const Accumulator& accumulator = invertible_twin(*call_.aggregate.accumulator.entry);
    void* state = std::memset(context_.arena->allocate(accumulator.state_size), 0, accumulator.state_size);
    std::ranges::copy(fold_, static_cast<char*>(state));
    const std::optional<uint32_t> column = call_.aggregate.argument;
    const auto add = [&](size_t begin, size_t end, int64_t weight) {
      for (size_t row = begin; row < end; ++row) {
        const void* value = column ? input(*column).at(row) : state;
        if (value != nullptr) accumulator.add(state, value, weight);
      }
    };
    for_each_frame([&](const FrameRows& before, const FrameRows& frame, void* result) {
      for (size_t i = 0; i < frame.size(); ++i) {
        add(before[i].begin, std::min(before[i].end, frame[i].begin), -1);
        add(std::max(before[i].end, frame[i].begin), frame[i].end, 1);
      }
      return accumulator.finish(context_, result, state);
    });
  }

  /// For each span, a queue holds the rows that no later row beats or equals, so the best is at its front. Of
  /// equal values, such as 1.0 and 1.00, the last is the result.
  void extremes() {
    const Column& values = input(*call_.aggregate.argument);
    const auto beats = [&](const void* a, const void* b) { return freshet::beats(call_.aggregate, values, a, b); };
    Decimal room;
    const void* earlier = carried(room);
    std::array<std::deque<size_t>, std::tuple_size_v<FrameRows>> queues;
    for_each_frame([&](const FrameRows& before, const FrameRows& frame, void* result) {
      const void* best = nullptr;
      const void* omitted = earlier;
      const auto consider = [&](const void* later) {
        if (later != nullptr && (best == nullptr || !beats(best, later))) best = later;
      };
      for (size_t i = 0; i < frame.size(); ++i) {
        std::deque<size_t>& queue = queues[i];
        while (!queue.empty() && queue.front() < frame[i].begin) queue.pop_front();
        for (size_t row = std::max(before[i].end, frame[i].begin); row < frame[i].end; ++row) {
          if (values.at(row) == nullptr) continue;
          while (!queue.empty() && !beats(values.at(queue.back()), values.at(row))) queue.pop_back();
          queue.push_back(row);
        }
        if (queue.empty()) continue;
        if (queue.front() >= fold_place_) consider(std::exchange(omitted, nullptr));
        consider(values.at(queue.front()));
      }
      consider(omitted);
      if (best == nullptr) return Outcome::Null;
      std::memcpy(result, best, width_);
      return Outcome::Value;
    });
  }

  void collect() {
    const plan::AggregateCall& call = call_.aggregate;
    const Batch arguments = partition_.rows.pick_columns(call.collected);
    const auto passes = [&](size_t row) {
      const void* condition = call.argument ? input(*call.argument).at(row) : nullptr;
      return !call.argument || (condition != nullptr && *static_cast<const bool*>(condition));
    };
    std::vector<uint32_t> passing;
    for (uint32_t row = 0; row < size_; ++row) {
      if (passes(row)) passing.push_back(row);
    }
    size_t collected = 0;
    Arena picked;
    std::vector<uint32_t> rows;
    for_each_frame([&](const FrameRows& /*before*/, const FrameRows& frame, void* result) {
      if (collected > kMaxCollected) {
        return context_.fail({sqlstate::kProgramLimitExceeded,
                              "the frames of " + call.collector->name + " in one partition hold more than 1 GB"});
      }
      rows.clear();
      picked.reset();
      for (const RowSpan span : frame) {
        rows.insert(rows.end(), std::ranges::lower_bound(passing, span.begin),
                    std::ranges::lower_bound(passing, span.end));
      }
      const Outcome outcome = call.collector->finish(context_, result, arguments.pick_rows(rows, picked));
      collected += rows.size();
      if (outcome == Outcome::Value && holds_bytes(output_.type.layout()))
        collected += static_cast<String*>(result)->size();
      return outcome;
    });
  }

  const plan::WindowCall& call_;
  const OrderedPartition& partition_;
  const Prefix& prefix_;
  std::string_view fold_;
  size_t fold_place_;
  size_t size_;
  plan::Frame frame_;
  Frames frames_;
  const Column& output_;
  size_t width_;
  std::map<size_t, Error>& failures_;
  CallContext context_;
};

}  // namespace

CallResults evaluate_call(const plan::Window& window, size_t call, const Field& result,
                          const OrderedPartition& partition, const Omitted& omitted, Arena& arena) {
  CallResults results{.values = Batch::allocate({result}, partition.rows.size, arena).columns.front()};
  Evaluation(window, call, partition, omitted, results, arena).run();
  return results;
}

std::vector<bool> columns_read(const plan::Window& window, size_t count) {
  std::vector<bool> read(count);
  for (const plan::WindowCall& call : window.calls) {
    for (const uint32_t column : call.arguments) read[column] = true;
    for (const uint32_t column : call.aggregate.collected) read[column] = true;
    if (call.aggregate.argument) read[*call.aggregate.argument] = true;
    for (const std::optional<uint32_t> limit : {call.frame.start.limit, call.frame.end.limit}) {
      if (limit) read[*limit] = read[window.order[0].column] = true;
    }
  }
  return read;
}

}  // namespace freshet
