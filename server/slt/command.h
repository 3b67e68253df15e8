#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace freshet::slt {

struct TestOptions {
  std::filesystem::path program;  ///< Serves each file afresh, unless `port` is set.
  size_t workers = 1;
  uint16_t port = 0;
  bool as_views = false;              ///< Reads each SELECT that should succeed through a view of it.
  bool restart_after_writes = false;  ///< After each `statement ok`, by SIGTERM and SIGKILL in turn.
  std::vector<std::string> files;
};

/// `freshet test`: runs the files, prints each failure and a line for each file, and tells whether all passed.
bool run_tests(const TestOptions& options);

}  // namespace freshet::slt
