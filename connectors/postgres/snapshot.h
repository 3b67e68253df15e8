#pragma once

#include <optional>
#include <string>

#include "connectors/postgres/replica.h"

namespace freshet::postgres {

/// A poll that has read this much returns.
inline constexpr size_t kPollBytes = size_t{4} << 20;

/// Tables as they stand at one place in the log. Only the making of a replication slot tells that place exactly.
class Snapshot {
 public:
  enum class Slot { Lasting, Temporary };

  Snapshot(const Address& address, const std::string& slot_name, Slot slot, std::stop_token stop);

  /// None until the transactions that were writing at its start have ended.
  std::optional<Lsn> place(Instant deadline);
  bool has_place() const { return place_.has_value(); }

  /// Once it has a place: empties the replica and gives it the table's rows, a part at each call. True after the last.
  bool load(Replica& replica, Instant deadline, Arena& arena);

 private:
  enum class Step { Idle, Asked, Copying };

  void read_row(std::string_view line, Replica& replica, Arena& arena);
  void require_same_files(const RemoteTable& table);

  Connection connection_;
  std::optional<Lsn> place_;
  Step step_ = Step::Idle;
  Tuple row_;
};

}  // namespace freshet::postgres
