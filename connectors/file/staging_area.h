#pragma once

#include <cstdint>
#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "storage/file.h"

namespace freshet {

/// A hidden folder of one sink, through which a set of files reaches the sink's folder exactly once.
///
/// Files are written and synced here. Then the *manifest*, which lists them and the position that they reach, replaces
/// the last one by a rename: that is the commit. Only then is each renamed to its place. So after a crash, a file that
/// is here and in the manifest has yet to be published, any other file here was never committed, and it does not
/// matter what has become of those that were published.
class StagingArea {
 public:
  /// Makes the area, and `root` if that is missing. Throws unless files can be published there.
  static void create(const std::filesystem::path& root, std::string_view identity);

  /// Publishes what was committed, and removes the area if there is one.
  static void remove(const std::filesystem::path& root, std::string_view identity);

  /// Throws if it is missing or in use.
  StagingArea(std::filesystem::path root, std::string_view identity);

  /// Completes the last commit and returns its position, or 0. Discards all else.
  uint64_t recover();

  /// Starts a file, and returns its number. `place` is below the root, and its last name is never used twice.
  size_t add_file(std::string place);

  /// No file stays open, so there may be any number of them.
  void append(size_t file, std::string_view bytes) const;

  /// Publishes the files that were added. `stop` can end it with an error, as long as nothing is committed.
  void commit(uint64_t position, const std::stop_token& stop);

 private:
  struct Manifest {
    uint64_t position = 0;
    std::vector<std::string> places;

    void fields(auto& archive) { archive(position, places); }
  };

  std::filesystem::path staged(const std::string& place) const;
  Manifest read_manifest() const;
  void write_manifest(const Manifest& manifest) const;
  void publish(const Manifest& manifest) const;
  void sync_places(const Manifest& manifest) const;

  std::filesystem::path root_;
  std::filesystem::path folder_;
  File lock_;
  std::vector<std::string> places_;  ///< Of the files added since the last commit.
};

}  // namespace freshet
