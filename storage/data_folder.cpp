#include "storage/data_folder.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>

// FORMAT is one line, such as "freshet 1". It is written first, so a folder without it holds no data.

namespace freshet {
namespace {

constexpr std::string_view kLockName = "LOCK";
constexpr std::string_view kFormatName = "FORMAT";
constexpr std::string_view kNewFormatName = "FORMAT.new";
constexpr uint64_t kMaxFormatBytes = 64;

std::string format_line() { return fmt::format("freshet {}\n", DataFolder::kFormatVersion); }

void check_format(const std::filesystem::path& folder) {
  const File file(folder / kFormatName, O_RDONLY);
  if (file.size() <= kMaxFormatBytes && file.read_all() == format_line()) return;
  throw Error(sqlstate::kObjectNotInPrerequisiteState,
              fmt::format("data folder \"{}\" has an unknown format", folder.native()))
      .with_detail(fmt::format("Its FORMAT file does not say \"freshet {}\".", DataFolder::kFormatVersion))
      .with_hint("Use the version of Freshet that wrote it.");
}

/// Returns false for a folder that is yet to be set up, and throws for one that cannot be used.
bool is_set_up(const std::filesystem::path& folder) {
  const std::vector<std::string> names = list_folder(folder);
  if (std::ranges::find(names, kFormatName) != names.end()) {
    check_format(folder);
    return true;
  }
  for (const std::string& name : names) {
    if (name == kLockName || name == kNewFormatName || name == "lost+found") continue;
    throw Error(sqlstate::kObjectNotInPrerequisiteState,
                fmt::format("\"{}\" is not empty and is not a Freshet data folder", folder.native()))
        .with_detail(fmt::format("It holds \"{}\" but no FORMAT file.", name))
        .with_hint("Name a new or empty folder.");
  }
  return false;
}

void write_format(const std::filesystem::path& folder) {
  const File file(folder / kNewFormatName, O_WRONLY | O_CREAT | O_TRUNC);
  file.write(0, format_line());
  file.sync();
  rename_file(folder / kNewFormatName, folder / kFormatName);
  sync_folder(folder);
}

}  // namespace

DataFolder::DataFolder(const std::filesystem::path& path) : path_(path) {
  create_folder(path_);
  is_set_up(path_);  // Before the lock too, so that a folder that is refused is left untouched.
  lock_ = File(path_ / kLockName, O_RDWR | O_CREAT);
  if (!lock_.try_lock()) {
    throw Error(sqlstate::kObjectInUse, fmt::format("data folder \"{}\" is in use by another process", path_.native()))
        .with_hint("Stop the other server, or name another folder.");
  }
  if (!is_set_up(path_)) write_format(path_);
  for (const auto& folder : {log(), rows(), checkpoints()}) create_folder(folder);
  sync_folder(path_);  // An earlier start may have been killed between making a name and syncing it.
}

}  // namespace freshet
