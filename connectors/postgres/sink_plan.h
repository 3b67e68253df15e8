#pragma once

#include <string>
#include <vector>

#include "connectors/postgres/remote_table.h"
#include "connectors/sink.h"

namespace freshet::postgres {

/// Where the sinks into the tables of one schema note their positions.
inline std::string progress_table_of(const RemoteTable& table) { return table.schema + ".freshet_progress"; }

/// The SQL that takes a sink's changes into its table.
///
/// Rows that are only appended are copied straight in. All other changes are copied to a temporary table, each with two
/// more values: its number within the transaction, and 1 if the row comes or -1 if it goes. Their net effect is then
/// applied in bulk.
struct SinkPlan {
  /// Throws unless the table exists and can take the rows.
  static SinkPlan make(Connection& connection, const SinkSpec& spec);

  bool stages() const { return !create_stage.empty(); }

  std::string progress_table;
  std::string create_stage;
  std::string copy_table;
  std::vector<std::string> copy_columns;

  std::string apply;
  std::string apply_null_keys;  ///< For changes with a NULL in their key, which `apply` leaves out. Slower.
};

}  // namespace freshet::postgres
