#include "engine/portals/prepared_statements.h"

#include <fmt/core.h>

#include "common/clock.h"
#include "parser/secrets.h"

namespace freshet {

void PreparedStatements::add(std::string_view name, CommandPtr command, bool from_sql) {
  if (name.empty()) {
    unnamed_ = std::move(command);
    return;
  }
  if (named_.contains(name)) {
    throw Error(sqlstate::kDuplicatePreparedStatement, fmt::format("prepared statement \"{}\" already exists", name));
  }
  Item item{std::move(command), system_time(), from_sql};
  if (named_.size() >= kMaxStatements || text_bytes_ + item.bytes() > kMaxTextBytes) {
    throw Error(sqlstate::kProgramLimitExceeded, "too many prepared statements")
        .with_detail(
            fmt::format("A session can have {}, with {} MB of text in all.", kMaxStatements, kMaxTextBytes >> 20))
        .with_hint("Close or DEALLOCATE those that are no longer needed.");
  }
  text_bytes_ += item.bytes();
  named_.emplace(name, std::move(item));
}

const CommandPtr& PreparedStatements::get(std::string_view name) const {
  if (name.empty()) {
    if (!unnamed_) throw Error(sqlstate::kInvalidSqlStatementName, "unnamed prepared statement does not exist");
    return *unnamed_;
  }
  if (const auto found = named_.find(name); found != named_.end()) return found->second.command;
  throw Error(sqlstate::kInvalidSqlStatementName, fmt::format("prepared statement \"{}\" does not exist", name));
}

CommandPtr PreparedStatements::to_execute(std::string_view name) const {
  const auto found = named_.find(name);
  if (found == named_.end() || found->second.command == nullptr) return nullptr;
  if (found->second.command->is_execute()) {
    throw unsupported("EXECUTE of a prepared EXECUTE", "Execute the statement that it names.");
  }
  return found->second.command;
}

void PreparedStatements::remove(std::string_view name) {
  if (name.empty()) return unnamed_.reset();
  const auto found = named_.find(name);
  if (found == named_.end()) return;
  text_bytes_ -= found->second.bytes();
  named_.erase(found);
}

void PreparedStatements::remove_all() {
  named_.clear();
  text_bytes_ = 0;
}

std::vector<PreparedStatements::Listed> PreparedStatements::list() const {
  std::vector<Listed> all;
  for (const auto& [name, item] : named_) {
    all.push_back({.name = name, .prepare_time = item.prepare_time, .from_sql = item.from_sql});
    if (item.command == nullptr) continue;
    all.back().statement = without_secrets(item.command->text()->sql());
    all.back().parameter_types.assign(item.command->parameter_types().begin(), item.command->parameter_types().end());
  }
  return all;
}

}  // namespace freshet
