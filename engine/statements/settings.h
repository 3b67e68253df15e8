#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/statements/setting_definitions.h"
#include "planner/session_statements.h"

namespace freshet {

/// A session's run-time parameters. A value that the server would not act on is refused.
/// Copies share their values until one changes, so each transaction can afford to keep a copy for its rollback.
class Settings {
 public:
  /// A name with a dot that is not the server's own holds whatever the client likes.
  static constexpr size_t kMaxCustomSettings = 1000;
  static constexpr size_t kMaxValueBytes = 65'536;

  enum class Scope : uint8_t { Default, Session, Transaction };

  struct Item {
    std::string name;  ///< As PostgreSQL spells it.
    std::string value;
    std::string_view description;
    std::string_view type = "string";  ///< These four are as in pg_settings.
    std::string_view unit;
    std::string_view boot_value;
    std::string reset_value;
    bool fixed = false;
    bool reported = false;  ///< The protocol tells clients of changes.
  };

  /// The settings that statements consult, in the form in which they do.
  struct Effects {
    std::string time_zone;
    std::vector<std::string> search_path;
    uint32_t session_user = 0;
    uint32_t role = 0;
    planned::TransactionControl::Isolation isolation{};  ///< Of new transactions,
    bool read_only = false;                              ///< and so is this.
    bool synchronous_commit = true;
    bool notices = true;
    bool warnings = true;
    std::chrono::milliseconds statement_timeout{};
    std::chrono::milliseconds idle_in_transaction_timeout{};
    std::chrono::milliseconds idle_session_timeout{};
    size_t query_memory_limit = 0;
  };

  explicit Settings(uint32_t login_role);

  /// Names are in any case. With no value, the setting returns to its default; "all" names every one but the roles.
  void set(std::string_view name, std::optional<std::string_view> value, Scope scope);

  /// Gives its value to a setting that clients cannot change.
  void fix(std::string_view name, std::string value);

  void end_transaction();

  Item get(std::string_view name) const;

  /// Without the custom ones, as in PostgreSQL.
  std::vector<Item> all() const;

  /// Valid until a setting changes.
  const Effects& effects() const { return state_->effects; }

  /// Differs between any two sets of values that differ. Never 0.
  uint64_t version() const { return state_->version; }

 private:
  using Values = std::map<std::string, std::string, std::less<>>;

  struct State {
    Values& operator[](Scope scope) { return by_scope[static_cast<size_t>(scope)]; }
    const Values& operator[](Scope scope) const { return by_scope[static_cast<size_t>(scope)]; }

    /// By the name as PostgreSQL spells it, in this scope and the wider ones.
    std::string_view value(std::string_view name, Scope scope = Scope::Transaction) const;

    Values by_scope[3];
    Effects effects;
    uint64_t version = 0;
  };

  void reset_all(Scope scope);
  void publish(State state);

  std::shared_ptr<const State> state_;
};

/// As SHOW gives it.
std::string_view isolation_name(planned::TransactionControl::Isolation isolation);

}  // namespace freshet
