// SESSION. A slice is one gap long, so the rows of a partial group are all of one session. The entry of a session keeps
// the key of one of its slices, which no other session can have.

#include <algorithm>
#include <map>

#include "executor/time/grid/lines.h"
#include "executor/time/grid/merger.h"
#include "executor/time/grid/timelines.h"

namespace freshet {
namespace {

using codegen::Entry;

/// The bounds are ahead of the entry's times while merges wait.
struct Session {
  int64_t end;
  Entry* entry;
};

/// It is due no later than the end of its first session.
struct Line {
  std::map<int64_t, Session> sessions;  ///< By their starts.

  const Entry* any() const { return sessions.begin()->second.entry; }
  void prefetch_entries() const { __builtin_prefetch(any()); }
};

class SessionTimelines : public Timelines {
 public:
  SessionTimelines(WindowGroups& groups, Worker& worker)
      : groups_(groups), gap_(groups.plan.windowing.size), worker_(worker), merger_(groups, worker), lines_(groups) {}

  void adopt(Entry* entry, int64_t /*closed*/) override {
    attach(lines_.find_or_add(entry), start_of(entry), {end_of(entry), entry});
  }

  bool has_key_of(const Entry* entry) override { return lines_.use(entry); }

  void freeze(double part) override {
    lines_.take_coldest(part, [&](const Timed& line) {
      for (const auto& [start, session] : line.sessions) groups_.state.freeze(worker_, session.entry, line.due);
    });
  }

  void absorb(std::span<Entry* const> partials, int64_t /*closed*/) override {
    for (Entry* partial : partials) add(partial);
    merger_.flush();
    for (Entry* session : std::exchange(touched_, {})) {
      if ((session->marks & mark::kTouched) == 0) continue;
      session->marks &= ~mark::kTouched;
      give(start_of(session), {end_of(session), session}, 1);
    }
    erase_spent();
  }

  void close(int64_t mark) override {
    lines_.take_due(mark, [&](Timed& line, int64_t /*due*/) {
      auto& sessions = line.sessions;
      for (; !sessions.empty() && sessions.begin()->second.end < mark; sessions.erase(sessions.begin())) {
        const auto& [start, session] = *sessions.begin();
        if (groups_.plan.final_only) give(start, session, 1);
        spent_.push_back(session.entry);
      }
      if (sessions.empty()) {
        lines_.erase(line);
      } else {
        lines_.set_due(line, sessions.begin()->second.end);
      }
    });
    erase_spent();
  }

  size_t count_due(int64_t mark, size_t enough) const override { return lines_.count_due(mark, enough); }

 private:
  using Timed = LinesByKey<Line>::Timed;

  int64_t start_of(const Entry* entry) const { return groups_.time(entry, 0); }
  int64_t end_of(const Entry* entry) const { return groups_.time(entry, 1) + gap_; }

  void attach(Timed& line, int64_t start, Session session) {
    line.sessions.insert_or_assign(start, session);
    if (!line.due || session.end < *line.due) lines_.set_due(line, session.end);
  }

  /// The first session that the partial group touches takes it in, and all the others that it touches.
  void add(Entry* partial) {
    Timed& line = lines_.find_or_add(partial);
    int64_t start = start_of(partial);
    Session merged{end_of(partial), nullptr};
    auto old = line.sessions.upper_bound(start);
    if (old != line.sessions.begin() && std::prev(old)->second.end >= start) --old;
    while (old != line.sessions.end() && old->first <= merged.end) {
      Entry* entry = old->second.entry;
      if (!groups_.plan.final_only && (entry->marks & mark::kTouched) == 0) give(old->first, old->second, -1);
      start = std::min(start, old->first);
      merged.end = std::max(merged.end, old->second.end);
      if (merged.entry == nullptr) {
        merged.entry = entry;
      } else {
        merger_.merge(merged.entry, entry);
        entry->marks &= ~mark::kTouched;
        spent_.push_back(entry);
      }
      old = old->first == start && entry == merged.entry ? std::next(old) : line.sessions.erase(old);
    }
    if (merged.entry == nullptr) {
      merged.entry = groups_.state.table(worker_).insert(partial->hash);
      groups_.copy_key(merged.entry, partial);
    }
    merger_.merge(merged.entry, partial);
    attach(line, start, merged);
    groups_.state.changed(worker_, merged.entry);
    if (groups_.plan.final_only || (merged.entry->marks & mark::kTouched) != 0) return;
    merged.entry->marks |= mark::kTouched;
    touched_.push_back(merged.entry);
  }

  void give(int64_t start, Session session, int64_t weight) {
    merger_.give(session.entry, start, session.end, session.entry, nullptr, weight);
  }

  void erase_spent() {
    merger_.flush();
    groups_.state.erase(worker_, std::exchange(spent_, {}));
  }

  WindowGroups& groups_;
  int64_t gap_;
  Worker& worker_;
  Merger merger_;
  LinesByKey<Line> lines_;
  std::vector<Entry*> touched_;
  std::vector<Entry*> spent_;
};

}  // namespace

std::unique_ptr<Timelines> make_session_timelines(WindowGroups& groups, Worker& worker) {
  return std::make_unique<SessionTimelines>(groups, worker);
}

}  // namespace freshet
