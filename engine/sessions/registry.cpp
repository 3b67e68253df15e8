#include "engine/sessions/registry.h"

#include <algorithm>

#include "common/clock.h"
#include "common/utf8.h"
#include "parser/secrets.h"

namespace freshet {

SessionRegistry::Entry::Entry(SessionRegistry& registry, const Identity& identity, Interrupts& interrupts)
    : registry_(registry),
      identity_(identity),
      interrupts_(interrupts),
      activity_{.pid = identity.pid,
                .role = identity.role,
                .database = identity.database,
                .client_address = identity.client_address,
                .client_port = identity.client_port,
                .encrypted = identity.encrypted,
                .backend_start = system_time(),
                .state_change = system_time()} {
  const std::scoped_lock lock(registry.mutex_);
  place_ = registry.entries_.insert(registry.entries_.end(), this);
}

SessionRegistry::Entry::~Entry() {
  const std::scoped_lock lock(registry_.mutex_);
  registry_.entries_.erase(place_);
}

void SessionRegistry::Entry::show_active(std::string_view sql) {
  const int64_t now = system_time();
  const std::scoped_lock lock(mutex_);
  activity_.state = "active";
  activity_.query = sql.substr(0, Activity::kMaxQueryBytes);
  activity_.query_start = activity_.state_change = now;
  if (!activity_.transaction_start) activity_.transaction_start = now;
}

void SessionRegistry::Entry::show_idle(std::string_view state, bool in_transaction) {
  const int64_t now = system_time();
  const std::scoped_lock lock(mutex_);
  activity_.state = state;
  activity_.state_change = now;
  if (!in_transaction) activity_.transaction_start.reset();
}

void SessionRegistry::Entry::show_application(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  activity_.application_name = name;
}

std::vector<Activity> SessionRegistry::list() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Activity> activities;
  activities.reserve(entries_.size());
  for (Entry* entry : entries_) activities.push_back(activity_of(*entry));
  return activities;
}

std::optional<Activity> SessionRegistry::find(int32_t pid) const {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entry_of(pid);
  return entry != nullptr ? std::optional(activity_of(*entry)) : std::nullopt;
}

bool SessionRegistry::cancel(int32_t pid) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entry_of(pid);
  if (entry != nullptr) entry->interrupts_.cancel();
  return entry != nullptr;
}

bool SessionRegistry::terminate(int32_t pid) {
  const std::scoped_lock lock(mutex_);
  Entry* entry = entry_of(pid);
  if (entry == nullptr) return false;
  entry->identity_.disconnect();
  entry->interrupts_.terminate();
  return true;
}

SessionRegistry::Entry* SessionRegistry::entry_of(int32_t pid) const {
  const auto found = std::ranges::find(entries_, pid, [](const Entry* entry) { return entry->identity_.pid; });
  return found != entries_.end() ? *found : nullptr;
}

// The text is made fit to show here, where it is seldom read, rather than for each statement.
Activity SessionRegistry::activity_of(Entry& entry) {
  std::unique_lock lock(entry.mutex_);
  Activity activity = entry.activity_;
  lock.unlock();
  const std::string_view query = activity.query;
  activity.query = without_secrets(query.substr(0, find_invalid_utf8(query).value_or(query.size())));
  return activity;
}

}  // namespace freshet
