#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace freshet::settings {

/// A name and a value that someone gave, neither of them checked yet.
struct Given {
  std::string name;  ///< In lower case, with hyphens.
  std::string value;
  std::string source;  ///< For messages: "--port", "FRESHET_PORT" or "freshet.conf:3".
};

/// As Given::name has it.
std::string normal_name(std::string_view name);

/// Reads lines of `name = value`. Its errors quote nothing of the file, which may be another that holds a secret.
std::vector<Given> read_file(const std::filesystem::path& path);

}  // namespace freshet::settings
