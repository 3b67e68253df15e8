#include "server/slt/command.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "server/slt/as_view.h"
#include "server/slt/judge.h"
#include "server/slt/throwaway_server.h"

namespace freshet::slt {
namespace {

bool sets_clock(const Record& record) { return record.sql.starts_with("SET freshet.clock"); }

class FileRun {
 public:
  FileRun(const TestOptions& options, const std::string& file) : options_(options), file_(file) {}

  bool run() {
    try {
      run_script(parse_script(read_file(file_)));
    } catch (const ScriptError& error) {
      fail(error.line, error.what());
    } catch (const std::exception& error) {
      fail(line_, error.what());
    }
    fmt::print("{} {}: {} passed, {} failed", failed_ == 0 ? "ok  " : "FAIL", file_, passed_, failed_);
    if (skipped_ > 0) fmt::print(", {} skipped", skipped_);
    if (not_run_ > 0) fmt::print(", {} not run", not_run_);
    fmt::print("\n");
    std::fflush(stdout);
    return failed_ == 0;
  }

 private:
  void run_script(const Script& script) {
    skipped_ = script.skipped;
    not_run_ = script.records.size();
    has_kill_ =
        options_.restart_after_writes || std::ranges::count(script.records, Record::Kind::Crash, &Record::kind) > 0;
    if (options_.port == 0) {
      server_.emplace(options_.program).flags = {"--workers", std::to_string(options_.workers)};
      if (std::ranges::any_of(script.records, sets_clock)) {
        server_->flags.insert(server_->flags.end(), {"--clock", "manual"});
      }
      server_->start();
    }
    connect();
    Judge judge(script.layout);
    for (const Record& record : script.records) {
      line_ = record.line;
      --not_run_;
      if (!run_record(record, judge)) break;
    }
    client_.reset();
    if (server_) server_->stop();
  }

  void connect() {
    SqlClient& client = client_.emplace(server_ ? server_->port() : options_.port);
    // Each query costs two commits, and only a kill can tell whether they reached the disk.
    if (options_.as_views && server_ && !has_kill_) client.execute("SET synchronous_commit = off");
  }

  // False if what follows would only fail because this did.
  bool run_record(const Record& record, Judge& judge) {
    if (record.kind == Record::Kind::Restart || record.kind == Record::Kind::Crash) {
      restart(record.kind);
      settings_.clear();
    } else {
      const bool as_view = options_.as_views && record.kind == Record::Kind::Query && is_select(record.sql);
      SqlClient& client = client_.value();
      const Reply reply = as_view ? read_as_view(client, record) : client.execute(record.sql, record.copy_input);
      if (const auto problem = judge.check(record, reply)) {
        fail(record.line, *problem, record.sql);
        return client.connected() && record.kind != Record::Kind::Statement;
      }
      if (options_.restart_after_writes && record.kind == Record::Kind::Statement) restart_after(record, reply);
    }
    ++passed_;
    return true;
  }

  // A clean stop recovers from a checkpoint and a kill from the log, so the two take turns.
  void restart_after(const Record& record, const Reply& reply) {
    if (client_.value().in_transaction()) return;
    if ((reply.tag == "SET" || reply.tag == "RESET") && !sets_clock(record)) {
      settings_.push_back(record.sql);
      return;
    }
    restart(++writes_ % 2 == 0 ? Record::Kind::Crash : Record::Kind::Restart);
    for (const std::string& setting : settings_) client_->execute(setting);
  }

  void restart(Record::Kind kind) {
    if (!server_) throw std::runtime_error("restart needs a throwaway server: run this file without --port");
    if (kind == Record::Kind::Crash) {
      server_->kill();
    } else {
      server_->stop();
    }
    server_->start();
    connect();
  }

  void fail(size_t line, std::string_view problem, std::string_view sql = {}) {
    ++failed_;
    while (problem.ends_with('\n')) problem.remove_suffix(1);
    fmt::print("{}{}: {}\n", file_, line > 0 ? fmt::format(":{}", line) : "", problem);
    if (!sql.empty()) fmt::print("in: {:.2000}\n\n", sql);
  }

  const TestOptions& options_;
  const std::string& file_;
  std::optional<ThrowawayServer> server_;
  std::optional<SqlClient> client_;
  bool has_kill_ = false;
  std::vector<std::string> settings_;  // To repeat after a restart that the file did not ask for.
  size_t writes_ = 0;
  size_t line_ = 0;
  size_t passed_ = 0;
  size_t failed_ = 0;
  size_t skipped_ = 0;
  size_t not_run_ = 0;
};

}  // namespace

bool run_tests(const TestOptions& options) {
  size_t failed = 0;
  for (const std::string& file : options.files) failed += FileRun(options, file).run() ? 0 : 1;
  if (options.files.size() > 1)
    fmt::print("{} of {} files passed\n", options.files.size() - failed, options.files.size());
  return failed == 0;
}

}  // namespace freshet::slt
