#pragma once

#include <string>
#include <vector>

namespace freshet {

/// All that a plan depends on besides its text, the types of its parameters and the catalog.
struct SessionFacts {
  std::string time_zone = "UTC";
  std::string user = "freshet";          ///< CURRENT_USER, which SET ROLE changes.
  std::string session_user = "freshet";  ///< Who logged in.
  std::string database = "freshet";

  /// The items of the setting with their quotes undone. They may be "$user", or name schemas that do not exist.
  std::vector<std::string> search_path = {"$user", "public"};

  bool operator==(const SessionFacts&) const = default;
};

}  // namespace freshet
