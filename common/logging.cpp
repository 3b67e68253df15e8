#include "common/logging.h"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

namespace freshet::logging {
namespace {

// By Level.
constexpr spdlog::level::level_enum kSpdlogLevels[] = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                                       spdlog::level::err};
constexpr int kPriorities[] = {LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERR};

/// spdlog has no place for fields, but it calls the sink on the thread that logs.
constinit thread_local std::span<const Field> current_fields;

Level level_of(spdlog::level::level_enum level) {
  if (level <= spdlog::level::debug) return Level::Debug;
  if (level >= spdlog::level::err) return Level::Error;
  return level == spdlog::level::info ? Level::Info : Level::Warning;
}

/// systemd names the stream that it has connected to its journal by device and inode.
bool writes_to_journal() {
  const char* stream = std::getenv("JOURNAL_STREAM");
  struct stat status{};
  return stream != nullptr && fstat(STDERR_FILENO, &status) == 0 &&
         stream == fmt::format("{}:{}", status.st_dev, status.st_ino);
}

class StandardError final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  explicit StandardError(Format format) : format_(format) {}

 private:
  void sink_it_(const spdlog::details::log_msg& event) override {
    const Level level = level_of(event.level);
    const auto time = std::chrono::duration_cast<std::chrono::microseconds>(event.time.time_since_epoch());
    // The journal takes this prefix off, and keeps it as the entry's priority.
    std::string line = is_journal_ ? fmt::format("<{}>", kPriorities[static_cast<size_t>(level)]) : "";
    line += format_line(format_, time.count(), level, {event.payload.data(), event.payload.size()}, current_fields);
    line += '\n';
    std::fwrite(line.data(), 1, line.size(), stderr);  // A log that cannot be written must not stop the server.
  }

  void flush_() override {}

  const Format format_;
  const bool is_journal_ = writes_to_journal();
};

}  // namespace

void start(Format format, Level least) {
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("freshet", std::make_shared<StandardError>(format)));
  spdlog::set_level(kSpdlogLevels[static_cast<size_t>(least)]);
}

void write(Level level, std::string_view message, const Fields& fields) {
  current_fields = fields;
  spdlog::log(kSpdlogLevels[static_cast<size_t>(level)], "{}", message);
  current_fields = {};
}

}  // namespace freshet::logging
