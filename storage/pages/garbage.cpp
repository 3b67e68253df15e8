#include "storage/pages/garbage.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "common/error.h"
#include "storage/pages/page_table.h"

namespace freshet {
namespace {

constexpr uint64_t kMegabyte = uint64_t{1} << 20;
constexpr uint64_t kSmallFileBytes = 2 * kMegabyte;
constexpr uint64_t kMaxRunBytes = 32 * kMegabyte;
constexpr uint64_t kLeastFreedBytes = kMegabyte / 4;
constexpr size_t kManySmallFiles = 8;

/// The item whose range of numbers has this one, or null. The ranges ascend.
template <class Item>
Item* holder_of(uint64_t number, std::vector<Item>& items, const auto& first, const auto& last) {
  const auto item = std::ranges::lower_bound(items, number, {}, last);
  return item != items.end() && std::invoke(first, *item) <= number ? &*item : nullptr;
}

}  // namespace

Garbage::Garbage(Rocks& rocks, uint64_t begin, uint64_t end) : rocks_(rocks) {
  std::vector<PageFile> files = rocks.page_files();
  std::erase_if(files,
                [&](const PageFile& file) { return !file.is_settled || file.first < begin || file.last >= end; });
  if (files.empty()) return;
  choose_runs(std::move(files));
  if (runs_.empty()) return;
  PageTable::for_each_address([&](PageAddress address) {
    const auto first = [](const Run& run) { return run.files.front().first; };
    const auto last = [](const Run& run) { return run.files.back().last; };
    if (Run* run = holder_of(address.number(), runs_, first, last)) run->live.push_back(address.number());
  });
}

void Garbage::choose_runs(std::vector<PageFile> files) {
  struct Live {
    uint64_t pages = 0;
    uint64_t bytes = 0;
  };
  std::vector<Live> live(files.size());
  PageTable::for_each_address([&](PageAddress address) {
    const PageFile* file = holder_of(address.number(), files, &PageFile::first, &PageFile::last);
    if (file == nullptr) return;
    Live& of_file = live[static_cast<size_t>(file - files.data())];
    ++of_file.pages;
    // An address does not say how large a very large node is.
    const bool is_capped = address.bytes() == PageAddress::kMaxUnits * PageAddress::kSizeUnit;
    of_file.bytes += is_capped ? file->bytes : address.bytes();
  });

  Run run;
  const auto end_run = [&] {
    const bool is_sparse = run.bytes >= std::max(2 * run.live_bytes, run.live_bytes + kLeastFreedBytes);
    if (is_sparse || run.files.size() >= kManySmallFiles) runs_.push_back(std::move(run));
    run = {};
  };
  for (size_t i = 0; i < files.size(); ++i) {
    const uint64_t live_bytes = std::min(live[i].bytes, files[i].bytes);
    const bool is_small = files[i].bytes < kSmallFileBytes;
    const bool stands_alone = live[i].pages == 0 && !is_small;  // It is deleted unread.
    const bool is_wanted = is_small || 2 * live_bytes <= files[i].bytes;
    if (stands_alone || !is_wanted || run.live_bytes >= kMaxRunBytes) end_run();
    if (!is_wanted) continue;
    run.bytes += files[i].bytes;
    run.live_bytes += live_bytes;
    run.files.push_back(std::move(files[i]));
    if (stands_alone) end_run();
  }
  end_run();
}

void Garbage::remove(const std::stop_token& stop) const {
  try {
    // Those that need no new file come first, which frees space on a disk that is full.
    for (const bool empty : {true, false}) {
      for (const Run& run : runs_) {
        if (run.live.empty() == empty && !stop.stop_requested()) rocks_.rewrite_pages(run.files, run.live);
      }
    }
  } catch (const Error& error) {
    spdlog::warn("the space of old state was not freed: {}", error.message);
  }
}

}  // namespace freshet
