#include "executor/operators/sort.h"

#include <algorithm>

#include "executor/rows.h"
#include "plan/evaluate.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int64_t>::max();

std::optional<int64_t> row_count(const FlowContext& context, const std::optional<plan::Expr>& expr, sqlstate::Code code,
                                 std::string_view clause) {
  if (!expr) return std::nullopt;
  const Value count = plan::evaluate(*expr, {.parameters = context.parameters, .now = context.now});
  if (count.is_null()) return std::nullopt;
  if (count.as<int64_t>() < 0) throw Error(code, std::string(clause) + " must not be negative");
  return count.as<int64_t>();
}

/// Passes on a range of the rows, in the order of their arrival.
class Limit : public Operator {
 public:
  Limit(const FlowContext& context, const plan::Sort& plan, Receiver& next)
      : to_skip_(row_count(context, plan.offset, sqlstate::kInvalidRowCountInOffset, "OFFSET").value_or(0)),
        to_give_(row_count(context, plan.limit, sqlstate::kInvalidRowCountInLimit, "LIMIT").value_or(kUnlimited)),
        next_(next) {}

  /// The rows up to the last one that is passed on.
  int64_t rows_needed() const { return to_give_ > kUnlimited - to_skip_ ? kUnlimited : to_skip_ + to_give_; }

  void push(Worker& worker, const Batch& batch) override {
    const Scratch scratch(worker);
    auto* weights = scratch->allocate<int64_t>(batch.size);
    size_t first = 0;
    size_t count = 0;
    for (size_t row = 0; row < batch.size && to_give_ > 0; ++row) {
      const int64_t skipped = std::min(to_skip_, batch.weight(row));
      const int64_t given = std::min(to_give_, batch.weight(row) - skipped);
      to_skip_ -= skipped;
      to_give_ -= given;
      if (given == 0) {
        ++first;
      } else {
        weights[count++] = given;
      }
    }
    if (count == 0) return;
    Batch part = batch.slice(first, count);
    if (part.weights != nullptr) part.weights = weights;
    next_.push(worker, part);
  }

  bool satisfied() const override { return to_give_ == 0 || next_.satisfied(); }

 private:
  int64_t to_skip_;
  int64_t to_give_;
  Receiver& next_;
};

/// Under a LIMIT it keeps only a small multiple of the rows that can be among the first.
class Sort : public Operator {
 public:
  Sort(const FlowContext& context, const plan::Node& node, Receiver& next)
      : crew_(context.crew),
        schema_(node.schema),
        keys_(std::get<plan::Sort>(node.op).keys),
        limit_(context, std::get<plan::Sort>(node.op), next),
        needed_(static_cast<size_t>(limit_.rows_needed())) {}

  void push(Worker& /*worker*/, const Batch& batch) override {
    std::string bytes;
    for (size_t row = 0; row < batch.size; ++row) {
      bytes.clear();
      for (const plan::SortKey& key : keys_) {
        const Column& column = batch.columns[key.column];
        append_ordered(bytes, column.type.layout(), column.at(row), {key.descending, key.nulls_first});
      }
      if (!cutoff_.empty() && bytes >= cutoff_) continue;
      const size_t key_size = bytes.size();
      append_packed(bytes, batch, row);
      rows_.push_back(keep(*arena_, {bytes.data(), key_size, bytes.size(), batch.weight(row), arrivals_++}));
    }
    if (rows_.size() / 2 > std::max(needed_, Batch::kTargetRows)) drop_surplus();
  }

  void finish(const Step& /*step*/) override {
    sort();
    RowGatherer sorted(schema_);
    for (const Row& row : rows_) {
      if (limit_.satisfied()) return;
      sorted.borrow({row.bytes + row.key_size, row.size - row.key_size}, row.weight);
      if (sorted.full() || &row == &rows_.back()) limit_.push(crew_.first(), sorted.take());
    }
  }

  bool satisfied() const override { return limit_.satisfied(); }

 private:
  /// The ordered keys, and then the packed row.
  struct Row {
    const char* bytes;
    size_t key_size;
    size_t size;
    int64_t weight;
    uint64_t arrival;

    std::string_view key() const { return {bytes, key_size}; }
  };

  static Row keep(Arena& arena, Row row) {
    row.bytes = static_cast<const char*>(std::memcpy(arena.allocate(row.size), row.bytes, row.size));
    return row;
  }

  /// Ties keep the order of their arrival.
  void sort() {
    std::ranges::sort(rows_, [](const Row& a, const Row& b) {
      const int order = a.key().compare(b.key());
      return order != 0 ? order < 0 : a.arrival < b.arrival;
    });
  }

  void drop_surplus() {
    sort();
    rows_.resize(std::max<size_t>(needed_, 1));
    cutoff_ = rows_.back().key();
    auto survivors = std::make_unique<Arena>();
    for (Row& row : rows_) row = keep(*survivors, row);
    arena_ = std::move(survivors);
  }

  Crew& crew_;
  const Schema& schema_;
  const std::vector<plan::SortKey>& keys_;
  Limit limit_;
  size_t needed_;
  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
  std::vector<Row> rows_;
  uint64_t arrivals_ = 0;
  std::string cutoff_;  // No row at or after this key is needed.
};

}  // namespace

std::unique_ptr<Operator> make_sort(FlowContext& context, const plan::Node& node, Receiver& next) {
  const auto& sort = std::get<plan::Sort>(node.op);
  if (sort.keys.empty()) return std::make_unique<Limit>(context, sort, next);
  return std::make_unique<Sort>(context, node, next);
}

}  // namespace freshet
