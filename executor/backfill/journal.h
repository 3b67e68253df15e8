#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "executor/steps.h"
#include "executor/view.h"

namespace freshet {

/// Stands in the live flow for a view that is still reading its history, and notes all that the view would have met
/// there: the columns that each of its scans reads, and the end of each step with its watermarks and the clock. So
/// neither retention nor anything else that happens to an input later can change what the view catches up with.
///
/// The flow writes it, and one other thread plays it back. The notes are entries of an ordered table, and so spill.
class Journal {
 public:
  /// `view` was made of `relation`.
  Journal(RelationPtr relation, const View& view, const Catalog& catalog);

  /// These three are for the flow, and are as in View.
  const Relation& relation() const { return *relation_; }
  std::span<const Dataflow::Inlet> inlets() const { return inlets_; }
  void finish(const Step& step);

  /// What is yet to be played: its rows, and the work in all, where the end of a step counts as some rows.
  uint64_t rows() const { return rows_; }
  uint64_t backlog() const { return backlog_; }

  /// Gives the view about so much of the backlog, or all of it. `check` is called now and then, and may throw.
  void play(View& view, uint64_t work, const std::function<void()>& check);

 private:
  class Tap : public Receiver {
   public:
    Tap(Journal& journal, uint32_t inlet, Schema columns)
        : columns(std::move(columns)), journal_(journal), inlet_(inlet) {}

    void push(Worker& worker, const Batch& batch) override;

    const Schema columns;

   private:
    Journal& journal_;
    uint32_t inlet_;
  };

  struct Note;

  void write(const Note& note);
  std::optional<Note> read();
  void push(View& view, std::span<const Note> notes);

  const RelationPtr relation_;
  std::deque<Tap> taps_;
  std::vector<Dataflow::Inlet> inlets_;
  const std::vector<RelationId> watched_;
  const bool merges_steps_;

  std::mutex mutex_;
  OrderedTable written_;  // The ordered number of a note, and then the note.
  int64_t notes_written_ = 0;
  std::atomic<uint64_t> rows_ = 0;
  std::atomic<uint64_t> backlog_ = 0;

  // For the thread that plays.
  OrderedTable taken_;
  OrderedTable::Cursor next_;
  ProgressMap progress_;
  uint64_t rows_in_step_ = 0;
  uint64_t bytes_in_step_ = 0;
};

}  // namespace freshet
