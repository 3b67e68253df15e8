#pragma once

#include <optional>
#include <string>

namespace CLI {
class App;
}

namespace freshet::watch {

struct Options {
  std::string relation;
  std::optional<std::string> host;
  std::optional<std::string> port;
  std::optional<std::string> user;
  std::optional<std::string> database;  ///< A name, or a whole connection string.
  bool ask_password = false;
  bool never_ask_password = false;
  std::optional<std::string> sort;
  bool reverse = false;
};

void add_options(CLI::App& command, Options& options);

/// `freshet watch`. Returns the exit status.
int run(const Options& options);

}  // namespace freshet::watch
