#include "server/slt/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <system_error>
#include <thread>

namespace freshet::slt {
namespace {

[[noreturn]] void throw_system_error(const std::string& what) {
  throw std::system_error(errno, std::generic_category(), what);
}

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

/// Settings that are meant for a real server would make a throwaway one take its ports or ask for its password. The
/// memory budget changes no result, and holds for both.
bool is_withheld(std::string_view name) { return name.starts_with("FRESHET_") && name != "FRESHET_MEMORY="; }

void inherit_environment(std::vector<std::string>& environment) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view inherited = *entry;
    const std::string_view name = inherited.substr(0, inherited.find('=') + 1);
    if (is_withheld(name)) continue;
    if (std::ranges::none_of(environment, [&](const std::string& own) { return own.starts_with(name); })) {
      environment.emplace_back(inherited);
    }
  }
}

}  // namespace

TempFolder::TempFolder() {
  std::string name = std::filesystem::temp_directory_path() / "freshet-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw_system_error("could not create " + name);
  path_ = std::filesystem::canonical(name);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
  constexpr size_t kMaxBytes = size_t{1} << 30;
  const std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (!file) throw_system_error("could not open " + path.string());
  std::string content;
  char block[1 << 16];
  for (int count = 0; (count = gzread(file.get(), block, sizeof block)) > 0;) {
    content.append(block, static_cast<size_t>(count));
    if (content.size() > kMaxBytes) throw std::runtime_error(path.string() + " is larger than 1 GB");
  }
  int status = Z_OK;
  const char* problem = gzerror(file.get(), &status);
  if (status != Z_OK) throw std::runtime_error(fmt::format("could not read {}", problem));
  return content;
}

Process::Process(Command command, const std::filesystem::path& output) {
  inherit_environment(command.environment);
  const std::vector<char*> arguments = pointers_to(command.arguments);
  const std::vector<char*> environment = pointers_to(command.environment);
  const std::string not_found = fmt::format("could not run {}\n", command.arguments.front());
  const int file = open(output.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600);
  if (file < 0) throw_system_error("could not create " + output.string());

  const pid_t parent = getpid();
  id_ = fork();
  if (id_ == 0) {  // Other threads may have held locks, so nothing here allocates.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    closefrom(STDERR_FILENO + 1);  // A library may have left sockets open to be inherited.
    if (getppid() == parent) execvpe(arguments.front(), arguments.data(), environment.data());
    std::ignore = write(STDERR_FILENO, not_found.data(), not_found.size());
    _exit(127);
  }
  close(file);
  if (id_ < 0) throw_system_error("could not start " + command.arguments.front());
}

Process::~Process() {
  if (status_) return;
  signal(SIGKILL);
  waitpid(id_, nullptr, 0);
}

void Process::signal(int number) const {
  if (!status_) kill(id_, number);
}

std::optional<int> Process::wait(std::chrono::milliseconds patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!status_) {
    if (int status = 0; waitpid(id_, &status, WNOHANG) == id_) {
      status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    } else if (std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    } else {
      break;
    }
  }
  return status_;
}

}  // namespace freshet::slt
