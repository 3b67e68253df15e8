// A partition that changes is walked from its start, as it was and as it is, until both are past the limit.

#include "executor/operators/top_n.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "executor/operators/partitions/partitions.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

using Kind = plan::WindowCall::Kind;

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

/// The copies of a row that are in the result. Row numbers count on from `number`, and ranks all equal it.
struct Shown {
  int64_t number = 0;
  int64_t copies = 0;

  bool operator==(const Shown&) const = default;
};

/// Numbers the rows of one partition, which come in order.
class Numbering {
 public:
  explicit Numbering(const plan::TopN& plan)
      : kind_(plan.numbering),
        ordered_(!plan.order.empty()),
        offset_(plan.offset),
        last_(plan.offset + std::min(plan.limit.value_or(kUnlimited), kUnlimited - plan.offset)) {}

  /// A row with so many strictly before it is past the limit. None if that depends on their ties.
  std::optional<size_t> most_before() const {
    if (kind_ == Kind::DenseRank && last_ > 1) return std::nullopt;
    return static_cast<size_t>(last_);
  }

  /// The number that a next row with this head would get.
  int64_t peek(std::string_view head) const {
    if (kind_ != Kind::RowNumber && rows_ > 0 && (!ordered_ || head == head_)) return number_;
    return kind_ == Kind::DenseRank ? number_ + 1 : rows_ + 1;
  }
  bool past_offset(std::string_view head) const { return peek(head) > offset_; }
  bool past_limit(std::string_view head) const { return peek(head) > last_; }

  Shown take(std::string_view head, int64_t copies) {
    if (copies <= 0) return {};
    number_ = peek(head);
    if (kind_ != Kind::RowNumber) head_ = head;
    rows_ += copies;
    if (kind_ != Kind::RowNumber) return number_ > offset_ && number_ <= last_ ? Shown{number_, copies} : Shown{};
    const int64_t skipped = std::max(number_ - 1, offset_);
    const int64_t shown = std::min(rows_, last_) - skipped;
    return shown > 0 ? Shown{skipped + 1, shown} : Shown{};
  }

 private:
  Kind kind_;
  bool ordered_;
  int64_t offset_;
  int64_t last_;
  int64_t rows_ = 0;
  int64_t number_ = 0;
  std::string head_;
};

class TopN : public Operator {
 public:
  TopN(FlowContext& context, const plan::Node& node, Receiver& next)
      : crew_(context.crew),
        schema_(node.schema),
        plan_(std::get<plan::TopN>(node.op)),
        discards_(node.inputs[0].properties.append_only && plan_.limit),
        next_(next),
        partitions_(context, node, plan_.partition, plan_.order, plan_.closes),
        waiting_(context.crew.size()) {}

  void push(Worker& worker, const Batch& batch) override {
    partitions_.add(worker, batch, discards_ ? Numbering(plan_).most_before() : std::nullopt);
    // A plain SELECT is one step, however long its input.
    size_t& waiting = waiting_[worker.index()];
    if (!discards_ || partitions_.changes(worker).size() < 2 * std::max(waiting, Batch::kTargetRows)) return;
    Survivors survivors;
    partitions_.for_each_changed(worker, [&](PartitionCursor& partition) { compare(partition, nullptr, &survivors); });
    partitions_.changes(worker) = {};
    partitions_.changes(worker).add_sorted(survivors.changes);
    waiting = survivors.changes.size();
  }

  void finish(const Step& step) override {
    const size_t changes = partitions_.deliver();
    crew_.each(changes, [&](Worker& worker) {
      waiting_[worker.index()] = 0;
      if (partitions_.changes(worker).empty()) return;
      ExtendedRows output(schema_, worker, next_);
      Survivors survivors;
      partitions_.for_each_changed(
          worker, [&](PartitionCursor& partition) { compare(partition, &output, discards_ ? &survivors : nullptr); });
      output.flush();
      if (!discards_) return partitions_.apply(worker);
      partitions_.take_changes(worker);
      partitions_.rows(worker).add_sorted(survivors.changes);
    });
    partitions_.expire(step);
  }

 private:
  /// The changes, amended so that they add no row past the limit, and take away those that they push there.
  struct Survivors {
    Arena entries;
    std::vector<OrderedTable::Entry> changes;
  };

  /// Either of the two results may be null. With `survivors`, no row is stored past the limit.
  void compare(PartitionCursor& partition, ExtendedRows* output, Survivors* survivors) const {
    Numbering before(plan_);
    Numbering after(plan_);
    while (const auto row = partition.next()) {
      const SortedRow sorted(row->entry);
      const bool is_past = after.past_limit(sorted.head);
      if (survivors != nullptr) {
        if (const int64_t gain = (is_past ? 0 : row->after) - row->before; gain != 0)
          survivors->changes.push_back({copy_into(survivors->entries, row->entry), gain, partition.shard()});
      }
      if (is_past && before.past_limit(sorted.head)) return;
      if (!plan_.limit && !plan_.numbered && before.past_offset(sorted.head) && after.past_offset(sorted.head)) {
        output->add(sorted.packed, {}, row->after - row->before);
        partition.skip_unchanged();
        while (const auto rest = partition.next()) output->add(SortedRow(rest->entry).packed, {}, rest->after);
        return;
      }
      const Shown was = before.take(sorted.head, row->before);
      const Shown is = after.take(sorted.head, row->after);
      if (output == nullptr) continue;
      if (!plan_.numbered) {
        output->add(sorted.packed, {}, is.copies - was.copies);
      } else if (was != is) {
        give_numbered(sorted.packed, was, is, -1, *output);
        give_numbered(sorted.packed, is, was, 1, *output);
      }
    }
  }

  /// Gives what is in `shown`, but for the row numbers that `other` has too.
  void give_numbered(std::string_view row, Shown shown, Shown other, int64_t sign, ExtendedRows& output) const {
    const auto give = [&](int64_t number, int64_t copies) {
      std::string packed;
      append_packed(packed, Layout::Int64, &number);
      output.add(row, packed, sign * copies);
    };
    if (plan_.numbering != Kind::RowNumber) return give(shown.number, shown.copies);
    const int64_t end = shown.number + shown.copies;
    for (int64_t number = shown.number; number < std::min(end, other.number); ++number) give(number, 1);
    for (int64_t number = std::max(shown.number, other.number + other.copies); number < end; ++number) give(number, 1);
  }

  Crew& crew_;
  const Schema& schema_;
  const plan::TopN& plan_;
  bool discards_;  // Numbers only grow, so a row past the limit stays there.
  Receiver& next_;
  Partitions partitions_;
  std::vector<size_t> waiting_;  // By worker: how many changes discard() last left.
};

}  // namespace

std::unique_ptr<Operator> make_top_n(FlowContext& context, const plan::Node& node, Receiver& next) {
  return std::make_unique<TopN>(context, node, next);
}

}  // namespace freshet
