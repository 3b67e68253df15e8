#include "engine/connectors/delivery.h"

#include <fmt/core.h>

#include "connectors/connector.h"
#include "engine/connectors/gentle_stop.h"
#include "engine/connectors/restored_sinks.h"
#include "executor/rows.h"

namespace freshet {
namespace {

/// Lasts as long as its Sink does.
class Delivery {
 public:
  Delivery(Coordinator& coordinator, StatusBoard& board, const SinkSpec& spec, std::stop_token stop,
           const std::function<void()>& note_progress)
      : coordinator_(coordinator),
        board_(board),
        relation_(*spec.relation),
        layout_(relation_),
        stop_(std::move(stop)),
        note_progress_(note_progress),
        sink_(connector_of(relation_).open_sink(spec, sink_stop_.token())),
        cuts_(sink_->cuts()) {}

  void run() {
    recover();
    while (const std::optional<StreamState> outbox = coordinator_.wait_for_outbox(relation_, position_, stop_)) {
      const std::vector<bool> all(layout_.columns.size(), true);
      for (Piece& piece : outbox->pieces()) {
        piece.first_arrival.reset();
        Arena arena;
        send(piece.read(layout_.columns, all, arena));
        if (stop_.stop_requested()) return;
      }
      commit();
      if (!sleep_unless_stopped(std::chrono::microseconds(cuts_.pause_micros), stop_)) return;
    }
  }

 private:
  void recover() {
    const uint64_t committed = sink_->recover();
    const StreamStatus outbox = coordinator_.outbox_status(relation_);
    const RestoredSinks restored(coordinator_.folder());
    const uint64_t own = restored.changes_of(relation_.id).value_or(outbox.rows_accepted);
    if (committed > own) {
      throw Error(sqlstate::kObjectNotInPrerequisiteState,
                  fmt::format("the target has {} changes of this sink, but only {} can be from this data folder",
                              committed, own))
          .with_hint(
              "Another server runs a copy of this data folder, or this is an older copy. Create the sink again.");
    }
    restored.forget(relation_.id);
    position_ = std::max(committed, outbox.rows_expired);
    coordinator_.acknowledge(relation_, position_);
    if (position_ == outbox.rows_accepted) show_running();
  }

  void send(const Batch& entries) {
    const auto* kinds = entries.columns[layout_.kind].as<int16_t>();
    const auto* epochs = entries.columns[layout_.epoch].as<int64_t>();
    for (uint32_t row = 0; row < entries.size && !stop_.stop_requested(); ++row, ++position_) {
      const auto kind = static_cast<ChangeKind>(kinds[row]);
      const bool is_enough =
          changes_ >= (std::exchange(epoch_, epochs[row]) != epochs[row] ? std::min(cuts_.wanted_rows, cuts_.most_rows)
                                                                         : cuts_.most_rows);
      if (is_enough && kind != ChangeKind::After) {
        write(entries);
        commit();
      }
      if (!std::exchange(is_open_, true)) sink_->begin(position_);
      for (int64_t copies = entries.columns[layout_.copies].as<int64_t>()[row]; copies > 0; --copies) {
        picked_.push_back(row);
        if (kind == ChangeKind::Before) continue;
        ++changes_;
        if (picked_.size() >= Batch::kTargetRows) write(entries);
        if (stop_.stop_requested()) return;
      }
    }
    if (!stop_.stop_requested()) write(entries);
  }

  void write(const Batch& entries) {
    if (picked_.empty()) return;
    arena_.reset();
    const Batch picked = entries.pick_rows(picked_, arena_);
    picked_.clear();
    std::vector<ChangeKind> kinds;
    for (const int16_t kind : std::span(picked.columns[layout_.kind].as<int16_t>(), picked.size)) {
      kinds.push_back(static_cast<ChangeKind>(kind));
    }
    const std::vector<uint32_t> columns = first_columns(layout_.kind);
    sink_->write({.rows = picked.pick_columns(std::span(columns).first(relation_.visible_columns)),
                  .routing = picked.pick_columns(std::span(columns).subspan(relation_.visible_columns)),
                  .kinds = kinds,
                  .epochs = {picked.columns[layout_.epoch].as<int64_t>(), picked.size},
                  .times = {picked.columns[layout_.time].as<int64_t>(), picked.size}});
  }

  void commit() {
    if (!std::exchange(is_open_, false)) return;
    changes_ = 0;
    sink_stop_.shield([&] { sink_->commit(position_); });
    show_running();
    coordinator_.acknowledge(relation_, position_);
    note_progress_();
  }

  void show_running() {
    board_.update(relation_.id, [](LinkStatus& status) { status.state = LinkStatus::State::Running; });
  }

  Coordinator& coordinator_;
  StatusBoard& board_;
  const Relation& relation_;
  const OutboxLayout layout_;
  const std::stop_token stop_;
  const std::function<void()>& note_progress_;
  GentleStop sink_stop_{stop_};
  const std::unique_ptr<Sink> sink_;
  const Sink::Cuts cuts_;

  uint64_t position_ = 0;  // Of the next entry.
  bool is_open_ = false;
  uint64_t changes_ = 0;  // In the open transaction. An update counts once.
  int64_t epoch_ = 0;
  std::vector<uint32_t> picked_;
  Arena arena_;
};

}  // namespace

SinkSpec sink_spec(const RelationPtr& sink, const Catalog& catalog) {
  const auto routing = sink->columns.begin() + sink->visible_columns;
  return {.relation = sink,
          .input = catalog.find(sink->sink->input)->name,
          .columns = {sink->columns.begin(), routing},
          .routing = {routing, routing + sink->sink->routing_columns},
          .key = sink->sink->key,
          .append_only = sink->query->properties.append_only};
}

LinkThread::Work delivery_work(Coordinator& coordinator, StatusBoard& board, SinkSpec spec) {
  return [&, spec = std::move(spec)](const std::stop_token& stop, const std::function<void()>& note_progress) {
    Delivery(coordinator, board, spec, stop, note_progress).run();
  };
}

}  // namespace freshet
