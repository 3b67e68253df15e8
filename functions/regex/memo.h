#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::functions {

/// What has lately been worked out about short texts. Paths, agents and the like repeat, and finding an answer here
/// takes a tenth of the time of a match. Where texts seldom repeat, it steps aside for a while.
class alignas(64) TextMemo {
 public:
  /// There is one for each core rather than each thread, since each connection has a thread and a memo takes megabytes.
  static TextMemo& of_core();

  /// `compute()` gives the answer, which follows from the other three. It may throw.
  uint64_t answer(std::string_view pattern, uint32_t variant, std::string_view text, const auto& compute) {
    if (text.size() > kLongestText || is_taken_.exchange(true, std::memory_order_acquire)) return compute();
    const Release release{is_taken_};
    if (skipped_ > 0 && --skipped_ > 0) return compute();
    const Question question = ask(pattern, variant, text);
    uint64_t result = 0;
    if (find(question, result)) return result;
    result = compute();
    remember(question, result);
    return result;
  }

 private:
  static constexpr size_t kLongestText = 256;

  /// So that a server which matches little keeps no table.
  static constexpr uint32_t kSkippedAtFirst = 2000;

  struct Release {
    std::atomic<bool>& flag;
    ~Release() { flag.store(false, std::memory_order_release); }
  };

  struct Question {
    uint32_t kind = 0;
    std::string_view text;
    uint64_t hash = 0;
  };

  struct Kind {
    std::string pattern;
    uint32_t variant = 0;
  };

  struct Slot {
    uint32_t tag = 0;  // 0 if it is free.
    uint32_t offset = 0;
  };

  Question ask(std::string_view pattern, uint32_t variant, std::string_view text);
  bool find(const Question& question, uint64_t& result);
  void remember(const Question& question, uint64_t result);
  void clear();

  std::atomic<bool> is_taken_ = false;  // A thread may lose its core at any time.
  uint32_t skipped_ = kSkippedAtFirst;
  std::vector<Kind> kinds_;
  std::vector<Slot> slots_;
  std::string records_;
  size_t hits_ = 0;
  size_t misses_ = 0;
};

}  // namespace freshet::functions
