#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/records.h"

namespace freshet::typed {

/// The paths of a RecordSpec as a tree. The root stands for the whole record.
struct Wanted {
  static Wanted of(const RecordSpec& spec);

  /// For each field of a writer's record, the child that it gives, or null. A field has its name and then any aliases.
  /// The name counts most, then an alias, then either in other letter case. Throws if two fields match equally well.
  std::vector<const Wanted*> match(std::span<const std::vector<std::string>> fields) const;

  std::string name;
  std::vector<uint32_t> columns;  ///< Whose paths end here.
  std::vector<Wanted> children;
};

}  // namespace freshet::typed
