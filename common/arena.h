#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "common/datum.h"

namespace freshet {

/// Memory that is handed out in pieces and taken back all at once. Pieces are 8-byte aligned and uninitialised.
class Arena {
 public:
  Arena() = default;
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;

  char* allocate(size_t bytes) {
    bytes = (bytes + 7) & ~size_t{7};
    if (bytes > static_cast<size_t>(end_ - next_) || next_ == nullptr) grow(bytes);
    char* piece = next_;
    next_ += bytes;
    return piece;
  }

  template <class T>
  T* allocate(size_t count) {
    return reinterpret_cast<T*>(allocate(count * sizeof(T)));
  }

  /// A String that lives as long as this arena's pieces do.
  String keep(std::string_view text);

  /// Takes back every piece. A modest amount of memory stays for reuse.
  void reset();

  size_t reserved_bytes() const { return reserved_; }

 private:
  void grow(size_t bytes);

  std::vector<std::unique_ptr<char[]>> blocks_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  size_t reserved_ = 0;
};

}  // namespace freshet
