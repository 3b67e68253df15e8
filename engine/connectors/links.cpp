#include "engine/connectors/links.h"

#include <algorithm>

#include "engine/connectors/delivery.h"
#include "engine/connectors/feed.h"

namespace freshet {
namespace {

bool is_paused(const RelationPtr& relation) { return relation->connector->paused; }

/// All that a running thread goes by, and that ALTER can change.
bool runs_alike(const RelationPtr& a, const RelationPtr& b) {
  const auto facts = [](const Relation& relation) {
    return std::tie(relation.id, relation.schema_name, relation.name, relation.connector->paused,
                    relation.connector->generation);
  };
  return facts(*a) == facts(*b);
}

}  // namespace

Links::Links(Coordinator& coordinator, codegen::Compiler& compiler, RowFiles& files, Throttle& throttle)
    : coordinator_(coordinator), compiler_(compiler), files_(files), throttle_(throttle) {
  follow_catalog();
}

Links::~Links() {
  for (auto& [identity, thread] : threads_) thread.request_stop();
}

void Links::while_stopped(const std::string& identity, const std::function<void()>& work) {
  std::unique_lock lock(mutex_);
  const auto entry = stopped_.insert(identity);
  lock.unlock();
  std::exception_ptr failure;
  try {
    follow_catalog();
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  stopped_.erase(entry);
  lock.unlock();
  follow_catalog();
  if (failure) std::rethrow_exception(failure);
}

void Links::follow_catalog() {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<const Catalog> catalog = coordinator_.snapshot()->catalog;
  std::map<std::string, std::vector<RelationPtr>> wanted;
  for (const auto& [id, relation] : catalog->relations()) {
    if (relation->connector && !relation->build) wanted[relation->connector->identity].push_back(relation);
  }
  std::erase_if(wanted, [&](const auto& item) {
    return stopped_.contains(item.first) || std::ranges::all_of(item.second, is_paused);
  });

  const auto is_outdated = [&](const auto& item) {
    const auto found = wanted.find(item.first);
    return found == wanted.end() || !std::ranges::equal(found->second, item.second.relations(), runs_alike);
  };
  for (auto& item : threads_) {
    if (is_outdated(item)) item.second.request_stop();
  }
  std::erase_if(threads_, is_outdated);
  board_.keep_only(*catalog);

  for (const auto& [identity, relations] : wanted) {
    if (threads_.contains(identity)) continue;
    threads_.try_emplace(identity, board_, relations,
                         relations.front()->sink
                             ? delivery_work(coordinator_, board_, sink_spec(relations.front(), *catalog))
                             : feed_work(coordinator_, compiler_, files_, throttle_, board_, relations));
  }
}

}  // namespace freshet
