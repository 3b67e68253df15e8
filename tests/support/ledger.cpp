#include "tests/support/ledger.h"

#include <fmt/format.h>

#include <algorithm>

namespace freshet::testing {
namespace {

// Each gives a row for each batch: its number, its count of rows, and the sum of their numbers.
constexpr const char* kReadings[] = {
    "SELECT batch, count(*), sum(seq) FROM entries WHERE note = md5(batch || ' ' || seq) GROUP BY batch",
    "SELECT * FROM per_batch",
    "SELECT batch, size, size::bigint * (size - 1) / 2 FROM batches",
    "SELECT * FROM joined",
};

}  // namespace

void Ledger::create(SqlClient& client) {
  query(client, R"(
    CREATE STREAM entries (batch INT NOT NULL, seq INT NOT NULL, note TEXT);
    CREATE TABLE batches (batch INT PRIMARY KEY, size INT NOT NULL);
    CREATE VIEW per_batch AS SELECT batch, count(*) AS n, sum(seq) AS seqs FROM entries GROUP BY batch;
    CREATE VIEW joined AS SELECT batch, size, sum(seq) AS seqs FROM entries JOIN batches USING (batch) GROUP BY 1, 2;
  )");
}

std::string Ledger::write(SqlClient& client, int rows) {
  std::unique_lock lock(mutex_);
  const int batch = next_++;
  rows_[batch] = rows;
  lock.unlock();
  const std::string result = outcome(
      client, fmt::format("INSERT INTO entries SELECT {0}, i, md5('{0} ' || i) FROM generate_series(0, {1} - 1) i;"
                          "INSERT INTO batches VALUES ({0}, {1})",
                          batch, rows));
  lock.lock();
  if (result == "ok") acknowledged_.insert(batch);
  if (result == "53100") rows_.erase(batch);
  return result;
}

Ledger::Batches Ledger::acknowledged() const {
  const std::scoped_lock lock(mutex_);
  return acknowledged_;
}

std::vector<slt::SqlError> Ledger::read(SqlClient& client, const Batches& required) const {
  const std::scoped_lock lock(mutex_);
  std::vector<slt::SqlError> errors;
  std::optional<Batches> earlier;
  for (const char* sql : kReadings) {
    const slt::Reply reply = client.execute(sql);
    if (reply.error) {
      errors.push_back(*reply.error);
      continue;
    }
    Batches shown;
    for (const std::string& line : lines_of(reply.rows)) {
      const int batch = std::stoi(line);
      const int64_t rows = rows_.contains(batch) ? rows_.at(batch) : 0;
      EXPECT_EQ(line, fmt::format("{} {} {}", batch, rows, rows * (rows - 1) / 2)) << sql;
      EXPECT_TRUE(shown.insert(batch).second) << sql;
    }
    EXPECT_TRUE(std::ranges::includes(shown, required)) << "a batch is lost in: " << sql;
    EXPECT_EQ(shown, earlier.value_or(shown)) << sql;
    earlier = std::move(shown);
  }
  return errors;
}

void Ledger::check(SqlClient& client) const {
  for (const slt::SqlError& error : read(client, acknowledged())) ADD_FAILURE() << error.report;
}

uint64_t bytes_in(const fs::path& folder) {
  uint64_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    std::error_code is_no_file;
    const uint64_t size = entry.file_size(is_no_file);
    if (!is_no_file) bytes += size;
  }
  return bytes;
}

}  // namespace freshet::testing
