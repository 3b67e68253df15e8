#pragma once

#include <optional>

#include "catalog/catalog.h"
#include "storage/data_folder.h"

namespace freshet {

/// For each sink of a backup, how many changes it had made by then.
///
/// A restored server numbers its new changes on from there, as the original did its own. So a target that has more must
/// have them from the original, however many the copy has made meanwhile. The note goes once the target is known not
/// to.
class RestoredSinks {
 public:
  explicit RestoredSinks(const DataFolder& folder) : folder_(folder.restored_sinks()) {}

  std::optional<uint64_t> changes_of(RelationId sink) const;
  void forget(RelationId sink) const;

  /// Writes the notes for a backup of the checkpoint that has this manifest.
  void add_to(const FolderCopy& copy, std::string_view manifest) const;

 private:
  std::filesystem::path path_of(RelationId sink) const;

  std::filesystem::path folder_;
};

}  // namespace freshet
