#include "executor/patterns/search/measures.h"

#include <algorithm>

#include "executor/rows.h"

namespace freshet::patterns {
namespace {

using plan::Slot;
using Rows = plan::Match::Rows;

constexpr size_t kGatheredRows = 512;

}  // namespace

Measures::Measures(const Program& program, Audience& audience)
    : program_(program),
      audience_(audience),
      folds_(make_folds(program)),
      gathered_(Batch::allocate(program.measures->input(), kGatheredRows, columns_)),
      calls_{.arena = &scratch_, .now = program.now} {
  gathered_.size = 0;
  for (uint32_t column = 0; column < gathered_.columns.size(); ++column) {
    const uint32_t slot = program.measures->slots()[column];
    if (slot < program.plan.slots.size()) sources_.push_back({slot, column});
  }
}

bool Measures::show(const Partition& partition, const Path& path) {
  const auto is_shown = [&](const Path::Run& run) { return !program_.states[run.state].excluded; };
  const bool one_row = program_.plan.rows == Rows::One || path.runs.empty();
  Position shown_end = path.end;
  if (!one_row) {
    const auto last = std::find_if(path.runs.rbegin(), path.runs.rend(), is_shown);
    if (last == path.runs.rend()) return true;
    shown_end = last->end;
  } else if (program_.plan.rows == Rows::AllOmitEmpty) {
    return true;
  }

  for (Source& source : sources_) {
    select_rows(source, path);
    const Slot& slot = program_.plan.slots[source.slot];
    if (slot.kind != Slot::Kind::Column || slot.shift <= 0) continue;
    const std::optional<Position> furthest = navigate(source, slot.final ? path.end : shown_end);
    if (furthest && partition.is_unknown(*furthest)) return false;
  }

  if (one_row) {
    show_row(partition, path, path.begin, path.end);
    return true;
  }
  for (const Path::Run& run : path.runs) {
    if (!is_shown(run)) continue;
    for (Position position = run.begin; position < run.end; ++position)
      show_row(partition, path, position, position + 1);
  }
  return true;
}

void Measures::show_unmatched(const Partition& partition, Position position) {
  for (const Source& source : sources_) gathered_.columns[source.column].set(gathered_.size, nullptr, text_);
  end_row(partition.rows[position], false);
}

void Measures::select_rows(Source& source, const Path& path) const {
  source.spans.clear();
  int64_t rows = 0;
  for (const Path::Run& run : path.runs) {
    const Label label = program_.label(run.state);
    if (!covers(program_.plan.slots[source.slot].variables, label)) continue;
    source.spans.push_back({run.begin, run.end, rows, label});
    rows += run.end - run.begin;
  }
  source.next_span = 0;
  source.folded = path.begin;
  source.state.clear();
  if (!source.seen.empty()) source.seen = decltype(source.seen)();
}

std::optional<Position> Measures::navigate(const Source& source, Position upto) const {
  const Slot& slot = program_.plan.slots[source.slot];
  const auto after = std::ranges::lower_bound(source.spans, upto, {}, &Span::begin);
  if (after == source.spans.begin()) return std::nullopt;
  const int64_t count = after[-1].before + std::min(upto, after[-1].end) - after[-1].begin;
  if (slot.offset >= count) return std::nullopt;
  const int64_t index = slot.first ? int64_t{slot.offset} : count - 1 - slot.offset;
  const Span& span = std::ranges::upper_bound(source.spans, index, {}, &Span::before)[-1];
  return span.begin + (index - span.before) + slot.shift;
}

bool Measures::fold(Source& source, const Partition& partition, Position upto) {
  const Slot& slot = program_.plan.slots[source.slot];
  Fold& fold = *folds_[source.slot];
  for (; source.next_span < source.spans.size(); ++source.next_span) {
    const Span& span = source.spans[source.next_span];
    const Position end = std::min(span.end, upto);
    source.folded = std::max(source.folded, span.begin);
    if (slot.arguments.empty() && source.folded < end) fold.add(source.state, end - std::exchange(source.folded, end));
    for (; source.folded < end; ++source.folded) {
      scratch_.reset();
      const Fold::Input input = fold.read(calls_, partition.rows[source.folded], span.label, partition.matches + 1);
      if (input == Fold::Input::Failed) return false;
      if (input == Fold::Input::Counts && (!slot.call.distinct || source.seen.insert(fold.identity()).second)) {
        fold.add(source.state);
      }
    }
    if (end < span.end) break;
  }
  scratch_.reset();
  return fold.finish(calls_, source.state);
}

int64_t Measures::row_time(const Partition& partition, const Path& path) const {
  if (!program_.plan.absent.empty()) return program_.deadline(program_.time(partition.rows[path.begin]));
  return program_.time(partition.rows[std::max(path.begin, path.end - 1)]);
}

void Measures::show_row(const Partition& partition, const Path& path, Position position, Position upto) {
  for (Source& source : sources_) {
    const Slot& slot = program_.plan.slots[source.slot];
    const Position end = slot.final ? path.end : upto;
    const void* datum = nullptr;
    int64_t number = 0;
    if (slot.kind == Slot::Kind::Aggregate) {
      if (!fold(source, partition, end)) {
        return audience_.fail({*calls_.error, program_.layout.describe(partition.rows[position])});
      }
      datum = folds_[source.slot]->result();
    } else if (slot.kind == Slot::Kind::MatchNumber || slot.kind == Slot::Kind::RowTime) {
      number = slot.kind == Slot::Kind::MatchNumber ? partition.matches + 1 : row_time(partition, path);
      datum = &number;
    } else if (const std::optional<Position> target = navigate(source, end)) {
      if (slot.kind == Slot::Kind::Column) {
        datum = partition.at(program_.layout, *target, slot.column);
      } else if (*target >= path.begin && *target < path.end) {
        datum = program_.name(program_.label(path.run_at(*target)->state));
      }
    }
    gathered_.columns[source.column].set(gathered_.size, datum, text_);
  }
  end_row(partition.rows[position], true);
}

void Measures::end_row(Row row, bool matched) {
  const plan::Match& match = program_.plan;
  for (size_t column = 0; column < gathered_.columns.size(); ++column) {
    if (program_.measures->slots()[column] < match.slots.size()) continue;
    const size_t index = program_.measures->slots()[column] - match.slots.size();
    const void* datum = index < match.passed.size() ? program_.layout.at(row, match.passed[index]) : &matched;
    gathered_.columns[column].set(gathered_.size, datum, text_);
  }
  if (++gathered_.size == kGatheredRows) flush();
}

void Measures::flush() {
  if (gathered_.size == 0) return;
  audience_.check_cancelled();
  scratch_.reset();
  Batch output = Batch::allocate(program_.output, gathered_.size, scratch_);
  output.size = 0;
  for (size_t row = 0; (row = program_.measures->run(calls_, gathered_, row, gathered_.size, output)) < gathered_.size;
       ++row) {
    audience_.fail({*calls_.error, describe_row(gathered_, row)});
  }
  if (output.size > 0) audience_.show(output);
  gathered_.size = 0;
  text_.reset();
}

}  // namespace freshet::patterns
