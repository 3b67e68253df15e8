#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "catalog/relation.h"
#include "common/error.h"

namespace freshet {

/// A connector and its format take the options that they know; any that remain are mistakes.
class ConnectorOptions {
 public:
  /// Throws if an option is repeated.
  explicit ConnectorOptions(std::span<const Option> options);

  std::optional<std::string> take(const std::string& name);
  std::optional<int64_t> take_integer(const std::string& name, int64_t least, int64_t greatest);
  std::optional<bool> take_boolean(const std::string& name);

  /// Throws if it is missing or empty.
  std::string require(const std::string& name);

  /// The value in lower case. Throws unless it is one of `words`.
  std::optional<std::string> take_choice(const std::string& name, std::initializer_list<std::string_view> words);

  /// An interval above 0, such as '90 seconds'.
  std::optional<std::chrono::microseconds> take_duration(const std::string& name);

  /// All whose names start with `prefix`, under the rest of their names.
  std::vector<Option> take_prefixed(std::string_view prefix);

  /// Throws if an option was not taken. `known` is a sentence that lists the options, for the hint.
  void require_all_taken(std::string_view connector, std::string_view known) const;

  /// The name of an option that was not taken.
  std::optional<std::string> left_over() const;

 private:
  std::map<std::string, std::string> options_;
};

/// Throws unless `text` is a whole number within the bounds.
int64_t integer_option(std::string_view name, std::string_view text, int64_t least, int64_t greatest);

/// The 22023 error `option "name" problem`.
Error bad_option(std::string_view name, std::string_view problem);

}  // namespace freshet
