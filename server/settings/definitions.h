#pragma once

#include <span>
#include <string>
#include <string_view>

namespace freshet {
struct ServeOptions;
}

namespace freshet::settings {

/// A setting of the server. Its flag, its variable and its line in a file all follow from this.
struct Definition {
  enum class Kind : uint8_t {
    Value,
    Switch,  ///< Its flag needs no value.
    Path,    ///< In a file, it is relative to that file.
    Secret,  ///< It comes only from the environment, and is never shown.
  };

  std::string_view name;  ///< As in the flag.
  Kind kind;
  std::string_view placeholder;
  std::string_view help;
  std::string shown_default;  ///< Empty for none.

  /// Undoes any earlier value. For a bad one, throws an Error that says what to give.
  void (*apply)(ServeOptions& options, std::string_view value);
};

std::span<const Definition> definitions();

}  // namespace freshet::settings
