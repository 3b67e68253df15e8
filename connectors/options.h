#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "catalog/relation.h"
#include "common/error.h"

namespace freshet {

/// A connector takes the options that it knows; any that remain are mistakes.
class ConnectorOptions {
 public:
  /// Throws if an option is repeated.
  explicit ConnectorOptions(std::span<const Option> options);

  std::optional<std::string> take(const std::string& name);
  std::optional<int64_t> take_integer(const std::string& name, int64_t least, int64_t greatest);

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
