#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "engine/commit/coordinator.h"

namespace freshet {

/// Feeds each stream that has a connector, on a thread of its own. A source's position commits with its rows.
class Sources {
 public:
  Sources(Coordinator& coordinator, codegen::Compiler& compiler, RowFiles& files);
  ~Sources();

  /// Throws if the relation has a connector that cannot be opened.
  static void validate(const Relation& relation);

  /// Starts and stops feeds to match the latest catalog.
  void follow_catalog();

 private:
  class Feed;

  Coordinator& coordinator_;
  codegen::Compiler& compiler_;
  RowFiles& files_;
  std::mutex mutex_;
  std::map<RelationId, std::unique_ptr<Feed>> feeds_;
};

}  // namespace freshet
