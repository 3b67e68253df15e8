// The bytes of a prefix are varints for its three counts, and then each fold after its size.

#include "executor/operators/partitions/prefix.h"

#include <algorithm>
#include <array>

#include "common/archive.h"
#include "executor/operators/partitions/frames.h"
#include "functions/registry.h"
#include "plan/reach.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

using Kind = plan::WindowCall::Kind;

void keep(std::string& fold, const Column& column) {
  fold.clear();
  append_packed(fold, column.type.layout(), column.at(0));
}

}  // namespace

void fold_row(std::string& fold, const plan::AggregateCall& call, const Batch& row, int64_t copies) {
  const Column* column = call.argument ? &row.columns[*call.argument] : nullptr;
  if (column != nullptr && column->at(0) == nullptr) return;
  if (call.kind == plan::AggregateCall::Kind::Accumulate) {
    const Accumulator& accumulator = invertible_twin(*call.accumulator.entry);
    fold.resize(accumulator.state_size);
    accumulator.add(fold.data(), column != nullptr ? column->at(0) : fold.data(), copies);
    return;
  }
  const Column& values = row.columns[*call.argument];
  Decimal best;  // The widest datum.
  std::string_view packed = fold;
  if (!fold.empty() && read_packed(packed, values.type.layout(), &best) && beats(call, values, &best, values.at(0)))
    return;
  keep(fold, values);
}

void merge_folds(std::string& fold, std::string_view later, const plan::AggregateCall& call, const Schema& input) {
  if (later.empty()) return;
  if (!fold.empty() && call.kind == plan::AggregateCall::Kind::Accumulate) {
    return invertible_twin(*call.accumulator.entry).merge(fold.data(), later.data());
  }
  if (!fold.empty()) {
    const Column column{.type = input[*call.argument].type};
    std::array<std::string_view, 2> packed{fold, later};
    std::array<Decimal, 2> values;  // The widest datum.
    for (size_t i = 0; i < 2; ++i) read_packed(packed[i], column.type.layout(), &values[i]);
    if (beats(call, column, &values[0], &values[1])) return;
  }
  fold = later;
}

void Prefix::fold(const plan::Window& window, const Batch& row, int64_t copies) {
  folds.resize(window.calls.size());
  for (size_t i = 0; i < folds.size(); ++i) {
    const plan::WindowCall& call = window.calls[i];
    if (!plan::is_running(call)) continue;
    if (call.kind == Kind::Aggregate) {
      fold_row(folds[i], call.aggregate, row, copies);
    } else if (call.kind == Kind::LastValue || folds[i].empty()) {
      keep(folds[i], row.columns[call.arguments[0]]);
    }
  }
}

void Prefix::append_to(std::string& out) const {
  for (const int64_t count : {rows, groups, peers}) put_varint(out, static_cast<uint64_t>(count));
  for (const std::string& fold : folds) {
    put_varint(out, fold.size());
    out += fold;
  }
}

Prefix Prefix::read(std::string_view bytes) {
  Reader reader(bytes);
  Prefix prefix;
  for (int64_t* count : {&prefix.rows, &prefix.groups, &prefix.peers}) *count = static_cast<int64_t>(reader.varint());
  while (!reader.at_end()) prefix.folds.emplace_back(reader.bytes(reader.varint()));
  return prefix;
}

const Accumulator& invertible_twin(const Accumulator& accumulator) {
  if (accumulator.invertible) return accumulator;
  return **std::ranges::find_if(find_accumulators(accumulator.name), [&](const Accumulator* overload) {
    return overload->invertible && overload->parameter == accumulator.parameter;
  });
}

bool beats(const plan::AggregateCall& call, const Column& column, const void* a, const void* b) {
  const int order = compare_datums(column, a, b);
  return call.kind == plan::AggregateCall::Kind::Min ? order < 0 : order > 0;
}

}  // namespace freshet
