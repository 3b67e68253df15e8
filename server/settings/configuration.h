#pragma once

#include <map>
#include <optional>

#include "server/settings/definitions.h"
#include "server/settings/file.h"
#include "server/settings/serve_options.h"

namespace freshet::settings {

/// The server's settings from all sources: a flag beats the environment, which beats the file.
class Configuration {
 public:
  /// Without `file`, FRESHET_CONFIG may name one. Throws an Error that names the source of any setting that is unknown
  /// or malformed, even if another beats it.
  Configuration(std::vector<Given> flags, std::optional<std::string> file);

  const ServeOptions& options() const { return options_; }

  /// The values in effect, but for secrets.
  logging::Fields fields() const;

  /// The same as a settings file, with the source of each value.
  std::string listing() const;

 private:
  /// `base` is what relative paths start from.
  void take(std::vector<Given> settings, const std::filesystem::path& base = {});
  void check_combination() const;
  std::optional<Given> shown(const Definition& definition) const;

  ServeOptions options_;
  std::map<std::string, Given, std::less<>> in_effect_;
};

}  // namespace freshet::settings
