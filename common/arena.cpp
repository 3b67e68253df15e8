#include "common/arena.h"

#include <algorithm>

namespace freshet {
namespace {

constexpr size_t kFirstBlockBytes = 1024;
constexpr size_t kMaxKeptBytes = size_t{4} << 20;

}  // namespace

String Arena::keep(std::string_view text) {
  if (text.size() <= String::kInlineSize) return String(text);
  char* copy = allocate(text.size());
  std::memcpy(copy, text.data(), text.size());
  return String({copy, text.size()});
}

void Arena::reset() {
  if (blocks_.size() == 1 && reserved_ <= kMaxKeptBytes) {
    next_ = blocks_.front().get();
    return;
  }
  // One block as large as all the old ones serves the same use again with no allocation.
  const size_t wanted = reserved_ <= kMaxKeptBytes ? reserved_ : 0;
  blocks_.clear();
  next_ = end_ = nullptr;
  reserved_ = 0;
  if (wanted > 0) grow(wanted);
}

void Arena::grow(size_t bytes) {
  const size_t size = std::max(bytes, std::clamp(reserved_, kFirstBlockBytes, kMaxKeptBytes));
  next_ = blocks_.emplace_back(std::make_unique_for_overwrite<char[]>(size)).get();
  end_ = next_ + size;
  reserved_ += size;
}

}  // namespace freshet
