#include "executor/crew.h"

#include <atomic>

namespace freshet {

std::vector<Worker> Crew::numbered(size_t count) {
  std::vector<Worker> workers(count);
  for (size_t i = 0; i < count; ++i) workers[i].index_ = i;
  return workers;
}

void Crew::apart(size_t count, const std::function<void(size_t)>& job) {
  while (casts_.size() < size()) casts_.push_back(numbered(size()));
  std::atomic<size_t> next = 0;
  pool_->run(size(), [&](size_t thread) {
    stand_ins = &casts_[thread];
    try {
      for (size_t i = next++; i < count; i = next++) job(i);
    } catch (...) {
      stand_ins = nullptr;
      throw;
    }
    stand_ins = nullptr;
  });
}

}  // namespace freshet
