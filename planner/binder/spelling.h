#pragma once

#include <string>
#include <string_view>

namespace freshet::planner {

/// Finds what the user may have meant by a name that does not exist.
class NearestName {
 public:
  explicit NearestName(std::string_view typed);

  void consider(std::string_view name, std::string_view qualifier = {});

  /// `Perhaps you meant to reference <what> "q.name".`, or nothing if no name came close.
  std::string hint(std::string_view what) const;

 private:
  std::string_view typed_;
  size_t distance_to_beat_;
  std::string best_;
};

}  // namespace freshet::planner
