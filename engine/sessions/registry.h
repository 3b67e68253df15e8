#pragma once

#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/sessions/identity.h"
#include "engine/sessions/interrupts.h"

namespace freshet {

/// What a session is doing: a row of pg_stat_activity. Times are in microseconds since 1970.
struct Activity {
  static constexpr size_t kMaxQueryBytes = 1023;

  int32_t pid = 0;
  uint32_t role = 0;
  std::string database;
  std::string client_address;
  int32_t client_port = 0;
  bool encrypted = false;
  std::string application_name;
  int64_t backend_start = 0;
  std::optional<int64_t> transaction_start;
  std::optional<int64_t> query_start;
  int64_t state_change = 0;
  std::string_view state = "idle";  ///< In PostgreSQL's words.
  std::string query;                ///< The start of the current or last one, with no passwords.
};

/// The live sessions. Safe on any thread. It checks no privileges.
class SessionRegistry {
 public:
  /// A session's place in the registry, for as long as this exists.
  class Entry {
   public:
    Entry(SessionRegistry& registry, const Identity& identity, Interrupts& interrupts);
    Entry(const Entry&) = delete;
    ~Entry();

    void show_active(std::string_view sql);
    void show_idle(std::string_view state, bool in_transaction);
    void show_application(std::string_view name);

   private:
    friend class SessionRegistry;

    SessionRegistry& registry_;
    const Identity& identity_;
    Interrupts& interrupts_;
    std::list<Entry*>::iterator place_;
    std::mutex mutex_;
    Activity activity_;
  };

  /// Oldest first.
  std::vector<Activity> list() const;
  std::optional<Activity> find(int32_t pid) const;

  /// These return whether there is such a session.
  bool cancel(int32_t pid);
  bool terminate(int32_t pid);

 private:
  Entry* entry_of(int32_t pid) const;
  static Activity activity_of(Entry& entry);

  mutable std::mutex mutex_;
  std::list<Entry*> entries_;
};

}  // namespace freshet
