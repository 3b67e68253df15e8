#pragma once

#include <atn/ATN.h>
#include <atn/PredictionContext.h>
#include <dfa/DFA.h>

#include <memory>
#include <mutex>
#include <vector>

namespace freshet::syntax {

/// What a generated lexer or parser has learnt about its grammar. ANTLR 4.9 shares one such cache among all threads
/// with too little locking, so each Recognizer borrows its own from a pool, which grows to the most that ran at once.
template <typename Recognizer, typename Simulator>
class WithOwnCache : public Recognizer {
 public:
  explicit WithOwnCache(auto* input) : Recognizer(input), cache_(borrow(this->getATN())) {
    this->setInterpreter(new Simulator(this, this->getATN(), cache_->automata, cache_->contexts));
    this->removeErrorListeners();
  }

  ~WithOwnCache() override {
    const std::lock_guard lock(pool().mutex);
    pool().idle.push_back(std::move(cache_));
  }

 private:
  struct Cache {
    std::vector<antlr4::dfa::DFA> automata;
    antlr4::atn::PredictionContextCache contexts;
  };

  struct Pool {
    std::mutex mutex;
    std::vector<std::unique_ptr<Cache>> idle;
  };

  /// Never destroyed, because a thread may still be parsing when the program exits.
  static Pool& pool() {
    static Pool* const instance = new Pool;
    return *instance;
  }

  static std::unique_ptr<Cache> borrow(const antlr4::atn::ATN& atn) {
    const std::lock_guard lock(pool().mutex);
    std::unique_ptr<Cache> cache;
    if (pool().idle.empty()) {
      cache = std::make_unique<Cache>();
      cache->automata.reserve(atn.getNumberOfDecisions());
      for (size_t i = 0; i < atn.getNumberOfDecisions(); ++i) cache->automata.emplace_back(atn.getDecisionState(i), i);
    } else {
      cache = std::move(pool().idle.back());
      pool().idle.pop_back();
    }
    return cache;
  }

  std::unique_ptr<Cache> cache_;
};

}  // namespace freshet::syntax
