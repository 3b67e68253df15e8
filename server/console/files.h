#pragma once

#include <span>
#include <string_view>

namespace freshet::console {

struct File {
  std::string_view path;  ///< From this folder.
  std::string_view content;
};

/// The pages, styles, scripts and images of this folder, which the build puts into the program.
std::span<const File> files();

}  // namespace freshet::console
