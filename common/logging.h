#pragma once

// The operator's log on standard error, one event a line. Any text may be given, a user's too: it is escaped and cut
// short where it is written. That holds for plain spdlog calls as well. Keeping secrets out is the caller's job.

#include <concepts>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::logging {

enum class Level : uint8_t { Debug, Info, Warning, Error };
enum class Format : uint8_t { Text, Json };

struct Field {
  Field(std::string_view name, std::string_view text) : name(name), value(text) {}
  Field(std::string_view name, std::integral auto number) : name(name), value(std::to_string(number)), is_text(false) {}
  Field(std::string_view name, double number);

  std::string_view name;  ///< Never from outside, and none of "time", "level" and "message".
  std::string value;
  bool is_text = true;
};

using Fields = std::vector<Field>;

/// Call it before any thread is started.
void start(Format format, Level least);

void write(Level level, std::string_view message, const Fields& fields = {});

inline void debug(std::string_view message, const Fields& fields = {}) { write(Level::Debug, message, fields); }
inline void info(std::string_view message, const Fields& fields = {}) { write(Level::Info, message, fields); }
inline void warn(std::string_view message, const Fields& fields = {}) { write(Level::Warning, message, fields); }
inline void error(std::string_view message, const Fields& fields = {}) { write(Level::Error, message, fields); }

/// Of a message or a value, once it is escaped. The journal would break a line of 48 KB in two.
inline constexpr size_t kMaxTextBytes = 4096;

/// An event as it is written, without the line break. `time` is in microseconds since 1970.
std::string format_line(Format format, int64_t time, Level level, std::string_view message,
                        std::span<const Field> fields);

}  // namespace freshet::logging
