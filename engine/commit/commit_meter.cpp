#include "engine/commit/commit_meter.h"

namespace freshet {

using std::chrono::steady_clock;

CommitMeter::Wait::Wait(CommitMeter& meter, const CommitRecord& proposal) : meter_(meter) {
  for (const Write& write : proposal.writes) relations_.push_back(write.relation);
  const std::scoped_lock lock(meter_.mutex_);
  ++meter_.totals_.waiting;
}

CommitMeter::Wait::~Wait() {
  const Duration waited = steady_clock::now() - arrival;
  const std::scoped_lock lock(meter_.mutex_);
  --meter_.totals_.waiting;
  meter_.totals_.waited += waited;
  for (const RelationId id : relations_) {
    if (const auto entry = meter_.entries_.find(id); entry != meter_.entries_.end()) entry->second.waited += waited;
  }
}

void CommitMeter::note_epoch(size_t commits, std::span<const Write> writes, std::span<const Instant> arrivals,
                             const Catalog& catalog) {
  if (commits == 0) return;
  const Instant now = steady_clock::now();
  const std::scoped_lock lock(mutex_);
  totals_.commits += static_cast<int64_t>(commits);
  ++totals_.epochs;
  for (size_t i = 0; i < writes.size(); ++i) {
    Entry& entry = entries_[writes[i].relation];
    for (const Piece& piece : writes[i].pieces) entry.rows += piece.rows;
    if (!writes[i].pieces.empty()) entry.freshness.add(now - arrivals[i], now);
  }
  if (std::exchange(catalog_version_, catalog.version()) != catalog.version()) {
    std::erase_if(entries_, [&](const auto& item) { return catalog.find(item.first) == nullptr; });
  }
}

void CommitMeter::note_set_aside(RelationId target, uint64_t rows) {
  const std::scoped_lock lock(mutex_);
  entries_[target].set_aside += rows;
}

CommitMeter::Totals CommitMeter::totals() const {
  const std::scoped_lock lock(mutex_);
  return totals_;
}

CommitMeter::Written CommitMeter::written(RelationId id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(id);
  if (found == entries_.end()) return {};
  const Entry& entry = found->second;
  return {entry.rows, entry.set_aside, entry.waited, entry.freshness.recent(steady_clock::now())};
}

}  // namespace freshet
