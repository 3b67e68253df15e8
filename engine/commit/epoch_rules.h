#pragma once

#include <set>

#include "catalog/catalog.h"

namespace freshet {

/// Most views give the same result however commits are cut into epochs. This is what the others ask for.
struct EpochRules {
  EpochRules() = default;
  explicit EpochRules(const Catalog& catalog);

  /// Some view changes as time passes. Then the clock ticks, and moves in epochs of its own.
  bool clock_matters = false;

  /// All that lies upstream of the right input of a lookup join. Events that were committed before a change to one of
  /// these must not see it, and those of the same commit or later must.
  std::set<RelationId> looked_up;

  /// All that lies upstream of a pattern whose rows may reach it out of their order of arrival. It takes a row at the
  /// horizon without waiting for those that tie with it, so each commit to these needs an epoch of its own.
  std::set<RelationId> taken_by_commit;
};

/// Whether a plan reads a view whose rows come and go by a comparison with now().
bool reads_clock_filter(const plan::Node& root, const Catalog& catalog);

}  // namespace freshet
