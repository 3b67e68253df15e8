#include "planner/binder/spelling.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/ascii.h"

namespace freshet::planner {
namespace {

constexpr size_t kMaxDistance = 3;
constexpr size_t kMaxComparedLength = 64;

/// Levenshtein's distance, blind to case.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (to_lower(letter) == to_lower(b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

NearestName::NearestName(std::string_view typed)
    : typed_(typed.substr(0, kMaxComparedLength)), distance_to_beat_(std::min(kMaxDistance, typed.size() / 2) + 1) {}

void NearestName::consider(std::string_view name, std::string_view qualifier) {
  const size_t distance = edit_distance(typed_, name.substr(0, kMaxComparedLength));
  if (distance >= distance_to_beat_) return;
  distance_to_beat_ = distance;
  best_ = qualifier.empty() ? std::string(name) : fmt::format("{}.{}", qualifier, name);
}

std::string NearestName::hint(std::string_view what) const {
  return best_.empty() ? "" : fmt::format("Perhaps you meant to reference {} \"{}\".", what, best_);
}

}  // namespace freshet::planner
