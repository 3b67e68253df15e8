#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/error.h"

namespace freshet {

/// A session's run-time parameters. A value that the server would not act on is refused.
/// Copying is cheap, and a rollback restores a copy.
class Settings {
 public:
  enum class Scope : uint8_t { Default, Session, Transaction };

  struct Item {
    std::string_view name;  ///< As PostgreSQL spells it.
    std::string_view value;
    std::string_view description;
    bool reported = false;  ///< The protocol tells clients of changes.
  };

  explicit Settings(std::string user);

  /// Names are in any case. With no value, the setting returns to its default; "all" names every one.
  void set(std::string_view name, std::optional<std::string_view> value, Scope scope);
  void end_transaction() { values_[static_cast<size_t>(Scope::Transaction)].clear(); }

  /// Sets what SHOW says of the transaction, until it ends.
  void show_transaction_mode(bool repeatable_read, bool read_only);

  /// Valid until a setting changes.
  Item get(std::string_view name) const;
  std::vector<Item> all() const;

  bool is_on(std::string_view name) const { return get(name).value != "off"; }
  std::string_view time_zone() const;
  bool shows(Notice::Severity severity) const;

 private:
  Item item(size_t index) const;

  std::map<size_t, std::string> values_[3];  // By scope, and then by the setting's place in the table.
};

}  // namespace freshet
