// HOP and CUMULATE. A window is the merge of the slices in it.

#include <algorithm>
#include <limits>
#include <map>

#include "executor/time/grid/merger.h"
#include "executor/time/grid/timelines.h"

namespace freshet {
namespace {

using codegen::Entry;

/// By their first ticks.
using Slices = std::map<int64_t, Entry*>;

/// Merges the slices of windows that move forward, in two stacks. The older slices each have the merge of themselves
/// and the later ones among them, and the newer slices have one merge in all. A window is one of the first and the
/// second. When it has left all the older slices the newer ones take their place, so a slice is merged three times
/// however many windows it lies in. The slices that it has passed must not change.
class Slider {
 public:
  void move_to(const Slices& slices, int64_t start, int64_t end, Merger& merger) {
    for (; !older_.empty() && older_.back().first < start; older_.pop_back()) merger.release(older_.back().second);
    if (newer_ != nullptr && newer_from_ < start) {
      merger.release(std::exchange(newer_, nullptr));
      for (auto slice = slices.lower_bound(end); slice != slices.begin() && (--slice)->first >= start;) {
        Entry* suffix = merger.blank();
        merger.merge(suffix, slice->second);
        if (!older_.empty()) merger.merge(suffix, older());
        older_.emplace_back(slice->first, suffix);
      }
    } else {
      for (auto slice = slices.lower_bound(std::max(start, end_)); slice != slices.end() && slice->first < end;
           ++slice) {
        if (newer_ == nullptr) {
          newer_ = merger.blank();
          newer_from_ = slice->first;
        }
        merger.merge(newer_, slice->second);
      }
    }
    end_ = end;
  }

  Entry* older() const { return older_.empty() ? nullptr : older_.back().second; }
  Entry* newer() const { return newer_; }

  void release(Merger& merger) {
    for (const auto& [slice, suffix] : older_) merger.release(suffix);
    if (newer_ != nullptr) merger.release(newer_);
  }

 private:
  std::vector<std::pair<int64_t, Entry*>> older_;  // The oldest last.
  Entry* newer_ = nullptr;
  int64_t newer_from_ = 0;
  int64_t end_ = std::numeric_limits<int64_t>::min();
};

/// It is due at the next window to give, or if windows are given as they change at the last one of its first slice.
struct Line {
  Slices slices;
  Slider slider;
};

class SliceTimelines : public Timelines {
 public:
  SliceTimelines(WindowGroups& groups, Worker& worker)
      : groups_(groups),
        grid_(groups.grid),
        final_only_(groups.plan.final_only),
        worker_(worker),
        merger_(groups, worker),
        lines_(groups) {}

  void adopt(Entry* entry, int64_t closed) override { attach(lines_.find_or_add(entry), entry, closed); }

  void absorb(std::span<Entry* const> partials, int64_t closed) override {
    std::vector<Entry*> slices(partials.size());
    codegen::Frame frame{.sources = partials.data(), .targets = slices.data()};
    frame.use_table(groups_.state.table(worker_), partials.size());
    groups_.locate.run(frame, 0, partials.size());

    std::vector<Touch> touches;
    for (Entry* slice : slices) {
      groups_.state.changed(worker_, slice);
      if (final_only_ && slice->weight != 0) continue;
      Timed& line = lines_.find_or_add(slice);
      if (slice->weight == 0) attach(line, slice, closed);
      if (!final_only_) touches.push_back({&line, *groups_.slice(slice)});
    }
    std::ranges::sort(touches, {}, [](const Touch& touch) { return std::pair(touch.line->serial, touch.slice); });
    give_touched(touches, -1);
    groups_.merge.run(frame, 0, partials.size());
    give_touched(touches, 1);
  }

  void close(int64_t mark) override {
    std::vector<Entry*> spent;
    while (Timed* line = lines_.due_before(mark)) {
      Slices& slices = line->slices;
      std::optional<int64_t> next = line->due;
      for (; final_only_ && next && *next < mark; next = next_window(slices, *next + 1)) {
        if (groups_.next.satisfied()) return;
        give(*line, line->slider, *next, 1);
      }
      for (; !slices.empty() && grid_.last_window(slices.begin()->first) < mark; slices.erase(slices.begin())) {
        spent.push_back(slices.begin()->second);
      }
      if (slices.empty()) {
        line->slider.release(merger_);
        lines_.erase(*line);
      } else {
        lines_.set_due(*line, final_only_ ? *next : grid_.last_window(slices.begin()->first));
      }
    }
    merger_.flush();
    for (Entry* slice : spent) groups_.state.erase(worker_, slice);
  }

  size_t count_due(int64_t mark, size_t enough) const override { return lines_.count_due(mark, enough); }

 private:
  using Timed = LinesByKey<Line>::Timed;

  struct Touch {
    Timed* line;
    int64_t slice;
  };

  void attach(Timed& line, Entry* entry, int64_t closed) {
    const int64_t slice = *groups_.slice(entry);
    // Equal keys may be spelled differently, as 1.0 and 1.00 are, and a row must be taken back as it was given.
    if (!final_only_ && !line.slices.empty() && line.slices.begin()->second != entry && entry->weight == 0) {
      groups_.copy_key(entry, line.slices.begin()->second);
      groups_.layout.keys.back().set(entry, &slice);
    }
    line.slices.try_emplace(line.slices.end(), slice, entry);
    const int64_t due = final_only_ ? std::max(grid_.first_window(slice), closed) : grid_.last_window(slice);
    if (!line.due || due < *line.due) lines_.set_due(line, due);
  }

  /// The first window from `least` on that has a slice in it.
  std::optional<int64_t> next_window(const Slices& slices, int64_t least) const {
    const auto slice = slices.lower_bound(grid_.start(least));
    if (slice == slices.end()) return std::nullopt;
    return slice->first < grid_.end(least) ? least : grid_.first_window(slice->first);
  }

  void give(const Line& line, Slider& slider, int64_t window, int64_t weight) {
    if (grid_.repeats(window)) return;
    const int64_t start = grid_.start(window);
    const int64_t end = grid_.end(window);
    slider.move_to(line.slices, start, end, merger_);
    merger_.give(line.slices.begin()->second, grid_.time_of(start), grid_.time_of(end), slider.older(), slider.newer(),
                 weight);
  }

  /// Gives each window that holds one of the slices, which are in order for each key, as it now stands.
  void give_touched(std::span<const Touch> touches, int64_t weight) {
    for (auto touch = touches.begin(); touch != touches.end();) {
      const Timed* line = touch->line;
      Slider slider;
      int64_t window = std::numeric_limits<int64_t>::min();
      for (; touch != touches.end() && touch->line == line; ++touch) {
        window = std::max(window, grid_.first_window(touch->slice));
        for (const int64_t last = grid_.last_window(touch->slice); window <= last; ++window) {
          give(*line, slider, window, weight);
        }
      }
      slider.release(merger_);
    }
    merger_.flush();
  }

  WindowGroups& groups_;
  const functions::WindowGrid& grid_;
  bool final_only_;
  Worker& worker_;
  Merger merger_;
  LinesByKey<Line> lines_;
};

}  // namespace

std::unique_ptr<Timelines> make_slice_timelines(WindowGroups& groups, Worker& worker) {
  return std::make_unique<SliceTimelines>(groups, worker);
}

}  // namespace freshet
