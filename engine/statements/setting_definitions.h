#pragma once

// The run-time parameters that there are, and the values that each takes.

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

/// The value of `role` that stands for the session's user.
inline constexpr std::string_view kNoRole = "none";

struct SettingDefinition {
  enum class Kind : uint8_t {
    Fixed,
    Text,
    Label,  ///< Text that is cut to the length of a name, and to printable ASCII.
    Zone,
    Duration,
    Size,
    Identifiers,
    OneOf,      ///< The choices are all that PostgreSQL has.
    Supported,  ///< PostgreSQL has more than the choices.
  };

  /// A value as it is shown, and the other ways to write it: in lower case, with no spaces or quotes.
  struct Choice {
    std::string_view value;
    std::vector<std::string_view> spellings;
  };

  std::string_view name;
  std::string_view description;
  Kind kind;
  std::vector<Choice> choices;  ///< The first is the default.
  bool reported = false;

  /// As in pg_settings.
  std::string_view type() const;
};

/// In the order of their names.
std::span<const SettingDefinition> setting_definitions();

/// By a name in any case. Null if there is none.
const SettingDefinition* find_setting(std::string_view name);

/// The value as SHOW is to give it. Throws 22023, or 0A000 for one that only PostgreSQL has.
std::string checked_value(const SettingDefinition& definition, std::string_view value);

/// These take the checked value of a Duration and of a Size.
std::chrono::milliseconds duration_of(std::string_view checked);
size_t bytes_of(std::string_view checked);

/// A list parted by commas, with quotes undone and the other names in lower case. None if it is malformed.
std::optional<std::vector<std::string>> split_identifiers(std::string_view text);

}  // namespace freshet
