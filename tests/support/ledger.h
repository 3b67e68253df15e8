#pragma once

#include <mutex>
#include <set>

#include "tests/support/harness.h"

namespace freshet::testing {

/// A stream and a table with views over them, and a record of what the server has promised to keep. A batch is one
/// transaction that writes to both. Safe on any thread.
class Ledger {
 public:
  using Batches = std::set<int>;

  static constexpr int kSmall = 3;
  static constexpr int kLarge = 40'000;  ///< Rows enough to be staged in a file.

  static void create(SqlClient& client);

  /// Gives the SQLSTATE or "ok". After 53100 the batch must never show, and after another error it may.
  std::string write(SqlClient& client, int rows = kSmall);

  Batches acknowledged() const;

  /// Fails the test if a reply is wrong: if it lacks one of `required`, has part of a batch or a refused one, or has
  /// other batches than the rest. Returns the errors of the queries that failed.
  std::vector<slt::SqlError> read(SqlClient& client, const Batches& required) const;

  /// The same for all that were acknowledged, and no query may fail.
  void check(SqlClient& client) const;

 private:
  mutable std::mutex mutex_;
  int next_ = 0;
  std::map<int, int> rows_;  // Of the batches that may show.
  Batches acknowledged_;
};

/// The sizes of all files in a folder.
uint64_t bytes_in(const fs::path& folder);

}  // namespace freshet::testing
