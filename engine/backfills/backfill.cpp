#include "engine/backfills/backfill.h"

#include "engine/engine.h"
#include "engine/failed_rows.h"
#include "engine/quotas/usage.h"
#include "executor/backfill/needed_history.h"
#include "executor/backfill/rounds.h"
#include "planner/statements/ddl/replace/swap.h"

namespace freshet {
namespace {

using Phase = BackfillTicket::Phase;
using std::chrono::steady_clock;

constexpr std::chrono::milliseconds kGlance{10};

/// What a row that was put aside counts for against a quota.
constexpr uint64_t kBytesPerBacklogRow = 32;

class Backfill {
 public:
  Backfill(Engine& engine, RelationId id, BackfillTicket& ticket, const std::stop_token& stop)
      : engine_(engine), coordinator_(engine.coordinator), id_(id), ticket_(ticket), stop_(stop) {}

  void run() {
    bool is_in_flow = false;
    coordinator_.with_turn([&](LiveState& state) { is_in_flow = state.graph().views().contains(id_); });
    if (!is_in_flow) {
      read_snapshot();
      catch_up();
      join();
      save();
    }
    ticket_.phase = Phase::Swapping;
    while (!show()) continue;
    engine_.links.follow_catalog();
  }

 private:
  static Error stopped() {
    return {sqlstate::kQueryCanceled, "canceling statement because what it builds was dropped"};
  }

  void check() const {
    if (stop_.stop_requested()) throw stopped();
    if (journal_ != nullptr) ticket_.backlog_rows = journal_->rows();
  }

  RelationPtr find_in(const Catalog& catalog) const {
    RelationPtr relation = catalog.find(id_);
    if (relation == nullptr) throw stopped();
    return relation;
  }

  void read_snapshot() {
    const RelationPtr relation = find_in(*coordinator_.snapshot()->catalog);
    view_ = std::make_unique<View>(engine_.compiler, std::make_shared<Crew>(engine_.pool), relation);
    view_->set_indexes(relation->indexes);
    view_->check_with([this] { check(); });
    Outset outset;
    coordinator_.with_turn([&](LiveState& state) {
      find_in(state.catalog());
      outset = state.graph().outset(state.snapshot());
      if (relation->build->needs_history) require_history(*relation, outset.snapshot);
      journal_ = std::make_shared<Journal>(relation, *view_, state.catalog());
      state.graph().add(journal_);
    });
    ticket_.rows_total = history_rows(*relation, outset.snapshot);
    const steady_clock::time_point start = steady_clock::now();
    read_history(*view_, std::move(outset), [&](uint64_t rows) {
      check();
      view_bytes_ = view_->state().bytes();
      check_room(*relation);
      if (relation->build->rows_per_second) {
        pace(*relation, start, rows);
      } else {
        ticket_.rows_read += rows;
      }
    });
    // Constants and the last step may have made most of it.
    view_bytes_ = view_->state().bytes();
    check_room(*relation);
  }

  /// The journal counts too, or a low backfill_rate would keep all that others write, for free.
  void check_room(const Relation& relation) const {
    const uint64_t bytes = view_bytes_ + journal_->rows() * kBytesPerBacklogRow;
    if (std::optional<Error> refusal = lack_of_room(relation, bytes, *coordinator_.snapshot()))
      throw std::move(*refusal);
  }

  /// A step takes whole pieces, so its rows are counted as the time that they are allowed goes by.
  void pace(const Relation& relation, steady_clock::time_point start, uint64_t rows) {
    const int64_t rate = *relation.build->rows_per_second;
    for (const uint64_t goal = ticket_.rows_read + rows;; std::this_thread::sleep_for(kGlance)) {
      check();
      check_room(relation);
      const double allowed =
          std::chrono::duration<double>(steady_clock::now() - start).count() * static_cast<double>(rate);
      ticket_.rows_read = allowed < static_cast<double>(goal) ? static_cast<uint64_t>(allowed) : goal;
      if (ticket_.rows_read == goal) return;
    }
  }

  void catch_up() {
    ticket_.phase = Phase::CatchingUp;
    for (Rounds rounds; rounds.is_worth_another(journal_->backlog());) {
      journal_->play(*view_, journal_->backlog(), [this] { check(); });
    }
  }

  /// Takes turns with the writers, and in each plays more than they added since the last. So however fast they write,
  /// the backlog shrinks, and they are slowed rather than stopped.
  void join() {
    for (uint64_t left = journal_->backlog(); view_ != nullptr;) {
      coordinator_.with_turn([&](LiveState& state) {
        RelationPtr relation = find_in(state.catalog());
        journal_->play(*view_, 2 * (journal_->backlog() - left) + kLittleWork, [this] { check(); });
        left = journal_->backlog();
        if (left > 0) return;
        view_->redefine(std::move(relation));
        state.graph().add(std::move(view_));
      });
    }
  }

  void save() {
    ticket_.phase = Phase::Saving;
    coordinator_.commit({});  // With no record since the last checkpoint, none would be written.
    engine_.checkpointer.checkpoint();
  }

  /// False if the catalog changed meanwhile.
  bool show() {
    check();
    const std::shared_ptr<const Catalog> catalog = coordinator_.snapshot()->catalog;
    const RelationPtr relation = find_in(*catalog);
    CatalogRecord record;
    if (const std::optional<RelationId> old = relation->build->replaces) {
      require_running(*catalog->find(*old));
      planner::Swap swap = planner::plan_swap(*catalog, *relation);
      prepare_handover(catalog->find(*old), relation);
      record = {
          .change = std::move(swap.change), .handover = handover_.get(), .if_reaching_back = swap.if_reaching_back};
    } else {
      record.change.relations.emplace_back(*relation).build.reset();
    }
    return coordinator_.change_catalog(record, catalog->version()).has_value();
  }

  /// Other DDL need not undo the work, or a long handover might never get its turn.
  void prepare_handover(const RelationPtr& old, const RelationPtr& next) {
    if (old != handed_from_ || next != handed_to_) handover_ = Handover::between(old, next);
    handed_from_ = old;
    handed_to_ = next;
    for (Rounds rounds;;) {
      Handover::Sides sides;
      coordinator_.with_turn([&](LiveState& state) {
        find_in(state.catalog());
        sides = state.graph().sides(old->id, id_);
      });
      const size_t changes = handover_->advance(sides);
      check();
      if (!rounds.is_worth_another(changes)) return;
    }
  }

  Engine& engine_;
  Coordinator& coordinator_;
  const RelationId id_;
  BackfillTicket& ticket_;
  const std::stop_token& stop_;
  std::unique_ptr<View> view_;
  uint64_t view_bytes_ = 0;  // As of its last step.
  std::shared_ptr<Journal> journal_;
  std::unique_ptr<Handover> handover_;
  RelationPtr handed_from_;
  RelationPtr handed_to_;
};

}  // namespace

void run_backfill(Engine& engine, RelationId id, BackfillTicket& ticket, const std::stop_token& stop) {
  Backfill(engine, id, ticket, stop).run();
}

}  // namespace freshet
