#include "executor/backfill/journal.h"

#include "common/archive.h"
#include "plan/timing.h"
#include "storage/chunk.h"
#include "storage/row_codec.h"

namespace freshet {
namespace {

/// Finishing a step takes about as long as this many rows.
constexpr uint64_t kWorkOfStep = 32;

/// So much is read out of the journal for the workers to share.
constexpr size_t kMaxBytesAtOnce = size_t{4} << 20;

std::vector<RelationId> watched_by(const Relation& view) {
  const std::set<RelationId> ids = plan::watched_progress(*view.query);
  return {ids.begin(), ids.end()};
}

/// Most views give the same result however their input is cut into steps, and catch up far sooner in large ones.
bool minds_steps(const Relation& view) {
  const plan::Node& query = *view.query;
  return view.state_ttl || view.row_retention || plan::reads_clock(query) || plan::contains<plan::LookupJoin>(query) ||
         plan::contains<plan::Match>(query);
}

}  // namespace

/// Rows for one inlet, or with none the end of a step.
struct Journal::Note {
  std::optional<uint32_t> inlet;
  uint64_t rows = 0;
  std::string chunk;

  bool last = false;
  int64_t now = 0;
  std::vector<int64_t> marks;  // The watermark and the horizon of each id that is watched.

  uint64_t work() const { return inlet ? rows : kWorkOfStep; }
  void fields(auto& archive) { archive(inlet, rows, chunk, last, now, marks); }
};

Journal::Journal(RelationPtr relation, const View& view, const Catalog& catalog)
    : relation_(std::move(relation)), watched_(watched_by(*relation_)), merges_steps_(!minds_steps(*relation_)) {
  for (const Dataflow::Inlet& inlet : view.inlets()) {
    const Schema& all = catalog.find(inlet.scan->relation)->columns;
    Schema columns;
    for (const uint32_t column : inlet.scan->columns) columns.push_back(all[inlet.scan->place_of(column, all.size())]);
    inlets_.push_back({inlet.scan, &taps_.emplace_back(*this, inlets_.size(), std::move(columns))});
  }
}

void Journal::Tap::push(Worker& /*worker*/, const Batch& batch) {
  for (size_t first = 0; first < batch.size; first += Batch::kTargetRows) {
    Note note{.inlet = inlet_, .rows = std::min(Batch::kTargetRows, batch.size - first)};
    append_chunk(note.chunk, batch.slice(first, note.rows));
    journal_.write(note);
  }
}

void Journal::finish(const Step& step) {
  Note note{.last = step.last, .now = step.clock()};
  for (const RelationId id : watched_) {
    const Progress progress = step.progress(id);
    note.marks.insert(note.marks.end(), {progress.watermark, progress.horizon});
  }
  write(note);
}

void Journal::write(const Note& note) {
  const std::string bytes = to_bytes(note);
  const std::scoped_lock lock(mutex_);
  std::string entry;
  append_ordered(entry, Layout::Int64, &notes_written_);
  written_.add(entry.append(bytes), 1, 0);
  ++notes_written_;
  rows_ += note.rows;
  backlog_ += note.work();
}

std::optional<Journal::Note> Journal::read() {
  if (!next_.valid()) {
    next_ = {};
    taken_ = {};  // Outside the lock, which writers need.
    const std::scoped_lock lock(mutex_);
    taken_ = std::exchange(written_, {});
    next_ = taken_.seek({});
    if (!next_.valid()) return std::nullopt;
  }
  std::string_view bytes = next_.entry().key;
  skip_ordered(bytes, Layout::Int64);
  auto note = from_bytes<Note>(bytes);
  next_.next();
  rows_ -= note.rows;
  backlog_ -= note.work();
  return note;
}

void Journal::play(View& view, uint64_t work, const std::function<void()>& check) {
  std::vector<Note> unpushed;
  size_t bytes = 0;
  const auto flush = [&] {
    check();
    push(view, std::exchange(unpushed, {}));
    bytes = 0;
  };
  for (uint64_t done = 0; done < work;) {
    std::optional<Note> note = read();
    if (!note) break;
    done += note->work();
    if (note->inlet) {
      rows_in_step_ += note->rows;
      bytes_in_step_ += note->chunk.size();
      bytes += unpushed.emplace_back(std::move(*note)).chunk.size() + sizeof(Note);
      if (bytes >= kMaxBytesAtOnce) flush();
      continue;
    }
    // Whatever note follows, the end of another step is sure to come.
    const size_t workers = view.crew().size();
    const bool has_room =
        rows_in_step_ < kStepRowsPerWorker * workers && bytes_in_step_ < kStepBytesPerWorker * workers;
    if (merges_steps_ && backlog_ > 0 && has_room) continue;
    flush();
    for (size_t i = 0; i < watched_.size(); ++i) progress_[watched_[i]] = {note->marks[2 * i], note->marks[2 * i + 1]};
    view.finish(step_at(progress_, note->now, note->last));
    rows_in_step_ = bytes_in_step_ = 0;
  }
  flush();
}

void Journal::push(View& view, std::span<const Note> notes) {
  uint64_t rows = 0;
  for (const Note& note : notes) rows += note.rows;
  std::atomic<size_t> next = 0;
  view.crew().each(rows, [&](Worker& worker) {
    for (size_t i = next++; i < notes.size(); i = next++) {
      const Scratch scratch(worker);
      const Schema& columns = taps_[*notes[i].inlet].columns;
      std::string_view chunk = notes[i].chunk;
      const Batch batch = read_chunk(chunk, columns, std::vector(columns.size(), true), *scratch);
      view.inlets()[*notes[i].inlet].receiver->push(worker, batch);
    }
  });
}

}  // namespace freshet
