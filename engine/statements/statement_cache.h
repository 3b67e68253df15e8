#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "engine/statements/plan.h"
#include "parser/fingerprint.h"
#include "planner/session_facts.h"

namespace freshet {

/// The plans of recent statements, so that a text which differs from one of them only in the literals that became
/// parameters is neither parsed nor planned. Safe on any thread.
class StatementCache {
 public:
  /// Longer texts are seldom repeated, and their plans are large.
  static constexpr size_t kMaxTextBytes = 16'384;
  static constexpr size_t kMaxPlans = 1024;

  /// Null if there is none.
  PlanPtr find(const Fingerprint& text, uint64_t catalog_version, const SessionFacts& session);

  void add(const Fingerprint& text, const SessionFacts& session, PlanPtr plan);

 private:
  struct Item {
    std::string shape;
    SessionFacts session;
    std::vector<std::pair<uint32_t, std::string>> fixed_literals;  // Those that are part of the plan, by ordinal.
    PlanPtr plan;
  };
  using Items = std::list<Item>;

  void erase(Items::iterator item);

  std::mutex mutex_;
  uint64_t catalog_version_ = 0;
  Items items_;  // The most recently used first.
  std::unordered_multimap<std::string_view, Items::iterator> by_shape_;
};

/// The values of a plan's parameters in a text. Throws an Error with the position of a literal that does not fit.
std::vector<Value> parameter_values(const planned::Statement& plan, const Fingerprint& text,
                                    std::string_view time_zone);

}  // namespace freshet
