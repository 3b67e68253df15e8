#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/statements/command.h"

namespace freshet {

/// A session's prepared statements, whether Parse or PREPARE made them. The protocol's unnamed one has the empty name.
class PreparedStatements {
 public:
  static constexpr size_t kMaxStatements = 10'000;
  static constexpr size_t kMaxTextBytes = size_t{64} << 20;  ///< Of all that have names.

  /// A row of pg_prepared_statements.
  struct Listed {
    std::string name;
    std::string statement;
    int64_t prepare_time = 0;
    std::vector<TypeId> parameter_types;
    bool from_sql = false;
  };

  /// A null `command` is a text with no statement. Throws if the name is taken, unless it is empty, or beyond a limit.
  void add(std::string_view name, CommandPtr command, bool from_sql);

  /// Throws 26000 if there is none.
  const CommandPtr& get(std::string_view name) const;

  /// For SQL's EXECUTE: null if there is none, or nothing to run. Refuses an EXECUTE, which could be this very one.
  CommandPtr to_execute(std::string_view name) const;

  /// Does nothing if there is none.
  void remove(std::string_view name);
  void remove_all();

  std::vector<Listed> list() const;

 private:
  struct Item {
    CommandPtr command;
    int64_t prepare_time = 0;
    bool from_sql = false;

    size_t bytes() const { return command != nullptr ? command->text()->sql().size() : 0; }
  };

  std::optional<CommandPtr> unnamed_;
  std::map<std::string, Item, std::less<>> named_;
  size_t text_bytes_ = 0;
};

}  // namespace freshet
