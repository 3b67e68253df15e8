#include "executor/operators/join/pairing.h"

#include "common/ordering.h"
#include "executor/rows.h"

namespace freshet::join {

Batch gather_pairs(const Side& side, const Batch& own, std::span<const uint32_t> rows, const Batch& others,
                   std::span<const uint32_t> other_rows, const std::vector<bool>& wanted, Arena& arena) {
  Batch result{.size = rows.size()};
  for (const size_t input : {kLeft, kRight}) {
    Batch source{.columns = input == side.input ? own.columns : others.columns};
    for (size_t i = 0; i < source.columns.size() && !wanted.empty(); ++i) {
      if (!wanted[result.columns.size() + i]) source.columns[i].values = nullptr;
    }
    result = side_by_side(std::move(result), source.pick_rows(input == side.input ? rows : other_rows, arena));
  }
  return result;
}

void Pairing::narrow(const Batch& batch, Partners& partners) const {
  for (const Side::Bound& bound : side.bounds) {
    const Column& order = partners.others.columns[other.order.value()];
    with_layout(order.type.layout(), [&]<class T>() {
      const int least_beyond = bound.upper == bound.inclusive ? 1 : 0;
      size_t kept = 0;
      for (Partners::Run run : partners.runs) {
        const T& limit = batch.columns[bound.column].as<T>()[run.row];
        uint32_t edge = run.first;
        for (uint32_t end = run.last; edge < end;) {
          const uint32_t middle = edge + (end - edge) / 2;
          if (compare(order.as<T>()[partners.member(middle)], limit) < least_beyond) {
            edge = middle + 1;
          } else {
            end = middle;
          }
        }
        (bound.upper ? run.last : run.first) = edge;
        partners.runs[kept] = run;
        kept += run.first < run.last ? 1 : 0;
      }
      partners.runs = partners.runs.first(kept);
    });
  }
}

void Pairing::give(Worker& worker, const Batch& batch, const Partners& partners, uint8_t* matched) const {
  const Scratch scratch(worker);
  auto* rows = scratch->allocate<uint32_t>(Batch::kTargetRows);
  auto* other_rows = scratch->allocate<uint32_t>(Batch::kTargetRows);
  size_t count = 0;
  for (const Partners::Run& run : partners.runs) {
    for (uint32_t place = run.first; place < run.last; ++place) {
      rows[count] = run.row;
      other_rows[count] = partners.member(place);
      if (++count < Batch::kTargetRows) continue;
      give_block(worker, batch, {rows, count}, partners.others, {other_rows, count}, matched);
      count = 0;
    }
  }
  if (count > 0) give_block(worker, batch, {rows, count}, partners.others, {other_rows, count}, matched);
}

void Pairing::give_block(Worker& worker, const Batch& batch, std::span<uint32_t> rows, const Batch& others,
                         std::span<uint32_t> other_rows, uint8_t* matched) const {
  context_.check_cancelled();
  const Scratch scratch(worker);
  const auto gather = [&](const std::vector<bool>& wanted) {
    Batch pairs = gather_pairs(side, batch, rows, others, other_rows, wanted, *scratch);
    if (batch.weights == nullptr && others.weights == nullptr) return pairs;
    pairs.weights = scratch->allocate<int64_t>(pairs.size);
    for (size_t i = 0; i < pairs.size; ++i) {
      if (__builtin_mul_overflow(batch.weight(rows[i]), others.weight(other_rows[i]), pairs.weights + i))
        throw too_many_copies();
    }
    return pairs;
  };
  if (!residual_.empty()) {
    size_t kept = 0;
    for (const uint32_t place : residual_.select(worker, gather(residual_.wanted()), *scratch)) {
      rows[kept] = rows[place];
      other_rows[kept++] = other_rows[place];
    }
    if (kept == 0) return;
    rows = rows.first(kept);
    other_rows = other_rows.first(kept);
  }
  if (matched != nullptr) {
    for (const uint32_t row : rows) matched[row] = 1;
  }
  next.push(worker, gather({}));
}

}  // namespace freshet::join
