// HOP and CUMULATE. A window is the merge of the slices in it.

#include <algorithm>
#include <limits>
#include <memory>
#include <ranges>
#include <tuple>

#include "executor/time/grid/lines.h"
#include "executor/time/grid/merger.h"
#include "executor/time/grid/timelines.h"

namespace freshet {
namespace {

using codegen::Entry;

/// Up to so many slices are merged afresh for each window, which costs less than a Slider does.
constexpr size_t kFewSlices = 8;

/// Merges the slices of windows that move forward, in two stacks. The older slices each have the merge of themselves
/// and the later ones among them, and the newer slices have one merge in all. A window is one of the first and the
/// second. When it has left all the older slices the newer ones take their place, so a slice is merged three times
/// however many windows it lies in. The slices that it has passed must not change.
class Slider {
 public:
  void move_to(const SliceList& slices, int64_t start, int64_t end, Merger& merger) {
    for (; !older_.empty() && older_.back().first < start; older_.pop_back()) merger.release(older_.back().second);
    if (newer_ != nullptr && newer_from_ < start) {
      merger.release(std::exchange(newer_, nullptr));
      for (const Slice& slice : std::views::reverse(slices.between(start, end))) {
        Entry* suffix = merger.blank();
        merger.merge(suffix, slice.entry);
        if (!older_.empty()) merger.merge(suffix, older());
        older_.emplace_back(slice.tick, suffix);
      }
    } else {
      for (const Slice& slice : slices.between(std::max(start, end_), end)) {
        if (newer_ == nullptr) {
          newer_ = merger.blank();
          newer_from_ = slice.tick;
        }
        merger.merge(newer_, slice.entry);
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
  SliceList slices;
  std::unique_ptr<Slider> slider;

  const Entry* any() const { return slices.all().front().entry; }
  void prefetch_entries() const {
    for (const Slice& slice : slices.all() | std::views::take(kFewSlices)) __builtin_prefetch(slice.entry);
  }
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

  bool has_key_of(const Entry* entry) override { return lines_.use(entry); }

  void freeze(double part) override {
    sort_lines();
    lines_.take_coldest(part, [&](Timed& line) {
      for (const Slice& slice : line.slices.all()) groups_.state.freeze(worker_, slice.entry, line.due);
      if (line.slider) line.slider->release(merger_);
    });
    merger_.flush();
  }

  void absorb(std::span<Entry* const> partials, int64_t closed) override {
    // Where no window is given before it closes, each run is finished while its entries are in the cache.
    const size_t run = final_only_ ? Batch::kTargetRows / 4 : partials.size();
    for (size_t first = 0; first < partials.size(); first += run) {
      absorb_run(partials.subspan(first, std::min(run, partials.size() - first)), closed);
    }
  }

  void close(int64_t mark) override {
    sort_lines();
    const int64_t first_needed = mark == std::numeric_limits<int64_t>::max() ? mark : grid_.start(mark);
    lines_.take_due(mark, [&](Timed& line, int64_t due) {
      std::optional<int64_t> next = due;
      for (; final_only_ && next && *next < mark && !groups_.next.satisfied();
           next = next_window(line.slices, *next + 1)) {
        give(line, line.slider, *next, 1);
      }
      drop_before(line, first_needed);
      if (line.slices.empty()) {
        if (line.slider) line.slider->release(merger_);
        lines_.erase(line);
      } else {
        lines_.set_due(line, final_only_ ? std::max(*next, mark) : grid_.last_window(line.slices.all().front().tick));
      }
      if (spent_.size() >= Batch::kTargetRows / 4) erase_spent();
    });
    erase_spent();
  }

  size_t count_due(int64_t mark, size_t enough) const override { return lines_.count_due(mark, enough); }

 private:
  using Timed = LinesByKey<Line>::Timed;

  struct Touch {
    Timed* line;
    int64_t slice;
  };

  void absorb_run(std::span<Entry* const> partials, int64_t closed) {
    constexpr size_t kLead = 8;
    std::vector<Entry*> slices(partials.size());
    codegen::Frame frame{.sources = partials.data(), .targets = slices.data()};
    frame.use_table(groups_.state.table(worker_), partials.size());
    for (const Entry* partial : partials) __builtin_prefetch(partial);
    groups_.locate.run(frame, 0, partials.size());

    std::vector<Touch> touches;
    for (size_t i = 0; i < slices.size(); ++i) {
      if (i + 2 * kLead < slices.size()) lines_.prefetch_bucket(slices[i + 2 * kLead]);
      if (i + kLead < slices.size()) lines_.prefetch_line(slices[i + kLead]);
      Entry* slice = slices[i];
      const bool is_new = (slice->marks & mark::kTimed) == 0;
      groups_.state.changed(worker_, slice);
      if (final_only_ && !is_new) continue;
      Timed& line = lines_.find_or_add(slice);
      if (is_new) attach(line, slice, closed);
      if (!final_only_) touches.push_back({&line, *groups_.slice(slice)});
    }
    if (!final_only_) sort_lines();
    std::ranges::sort(touches, {},
                      [](const Touch& touch) { return std::tuple(touch.line->hash, touch.line, touch.slice); });
    give_touched(touches, -1);
    groups_.merge.run(frame, 0, partials.size());
    give_touched(touches, 1);
  }

  void attach(Timed& line, Entry* entry, int64_t closed) {
    const int64_t slice = *groups_.slice(entry);
    // Equal keys may be spelled differently, as 1.0 and 1.00 are, and a row must be taken back as it was given.
    if (!final_only_ && !line.slices.empty() && entry->weight == 0) {
      groups_.copy_key(entry, line.any());
      groups_.layout.keys.back().set(entry, &slice);
    }
    entry->marks |= mark::kTimed;
    if (line.slices.add({slice, entry})) unsorted_.push_back(&line);
    const int64_t due = final_only_ ? std::max(grid_.first_window(slice), closed) : grid_.last_window(slice);
    if (!line.due || due < *line.due) lines_.set_due(line, due);
  }

  void sort_lines() {
    for (Timed* line : std::exchange(unsorted_, {})) line->slices.sort();
  }

  void drop_before(Line& line, int64_t tick) {
    const size_t count = line.slices.all().size() - line.slices.from(tick).size();
    for (const Slice& slice : line.slices.all().first(count)) spent_.push_back(slice.entry);
    line.slices.drop_first(count);
  }

  void erase_spent() {
    merger_.flush();
    groups_.state.erase(worker_, spent_);
    spent_.clear();
  }

  /// The first window from `least` on that has a slice in it.
  std::optional<int64_t> next_window(const SliceList& slices, int64_t least) const {
    const std::span<const Slice> later = slices.from(grid_.start(least));
    if (later.empty()) return std::nullopt;
    return later.front().tick < grid_.end(least) ? least : grid_.first_window(later.front().tick);
  }

  void give(const Line& line, std::unique_ptr<Slider>& slider, int64_t window, int64_t weight) {
    if (grid_.repeats(window)) return;
    const int64_t start = grid_.start(window);
    const int64_t end = grid_.end(window);
    if (const auto slices = line.slices.between(start, end); slices.size() <= kFewSlices) {
      return merger_.give(grid_.time_of(start), grid_.time_of(end), slices, weight);
    }
    if (!slider) slider = std::make_unique<Slider>();
    slider->move_to(line.slices, start, end, merger_);
    merger_.give(line.any(), grid_.time_of(start), grid_.time_of(end), slider->older(), slider->newer(), weight);
  }

  /// Gives each window that holds one of the slices, which are in order for each key, as it now stands.
  void give_touched(std::span<const Touch> touches, int64_t weight) {
    for (auto touch = touches.begin(); touch != touches.end();) {
      const Timed* line = touch->line;
      std::unique_ptr<Slider> slider;
      int64_t window = std::numeric_limits<int64_t>::min();
      for (; touch != touches.end() && touch->line == line; ++touch) {
        window = std::max(window, grid_.first_window(touch->slice));
        for (const int64_t last = grid_.last_window(touch->slice); window <= last; ++window) {
          give(*line, slider, window, weight);
        }
      }
      if (slider) slider->release(merger_);
    }
    merger_.flush();
  }

  WindowGroups& groups_;
  const functions::WindowGrid& grid_;
  bool final_only_;
  Worker& worker_;
  Merger merger_;
  LinesByKey<Line> lines_;
  std::vector<Timed*> unsorted_;
  std::vector<Entry*> spent_;
};

}  // namespace

std::unique_ptr<Timelines> make_slice_timelines(WindowGroups& groups, Worker& worker) {
  return std::make_unique<SliceTimelines>(groups, worker);
}

}  // namespace freshet
