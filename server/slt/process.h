#pragma once

#include <sys/types.h>

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace freshet::slt {

/// A new folder in the system's temporary one, removed with all that it holds.
class TempFolder {
 public:
  TempFolder();
  TempFolder(const TempFolder&) = delete;
  ~TempFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Reads a whole file, and unpacks it if it is gzipped. Throws.
std::string read_file(const std::filesystem::path& path);

struct Command {
  std::vector<std::string> arguments;    ///< The first is the program, which is looked up in PATH.
  std::vector<std::string> environment;  ///< NAME=value, over this process's own, less its server settings.
};

/// A child that is killed with this object, or with the thread that made it.
class Process {
 public:
  /// Both its output and its errors go to the file `output`.
  Process(Command command, const std::filesystem::path& output);
  Process(const Process&) = delete;
  ~Process();

  void signal(int number) const;

  /// The exit status, or 128 plus the signal that ended it, or none if it still runs after `patience`.
  std::optional<int> wait(std::chrono::milliseconds patience);

  pid_t id() const { return id_; }

 private:
  pid_t id_;
  std::optional<int> status_;
};

}  // namespace freshet::slt
