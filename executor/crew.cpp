#include "executor/crew.h"

#include <atomic>

namespace freshet {

void Crew::apart(size_t count, const std::function<void(size_t)>& job) {
  std::atomic<size_t> next = 0;
  pool_->run(size(), [&](size_t thread) {
    arenas_of_soloist = &workers_[thread].arenas_;
    try {
      for (size_t i = next++; i < count; i = next++) job(i);
    } catch (...) {
      arenas_of_soloist = nullptr;
      throw;
    }
    arenas_of_soloist = nullptr;
  });
}

}  // namespace freshet
