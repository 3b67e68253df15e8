#include "connectors/file/staging_area.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <set>
#include <utility>

#include "auth/crypto.h"
#include "common/archive.h"

namespace freshet {
namespace {

namespace fs = std::filesystem;

// The SHA-256 of the rest, and then the Manifest in the form of common/archive.h.
constexpr std::string_view kManifestName = "manifest";
constexpr std::string_view kNextManifestName = "manifest.next";

fs::path area_in(const fs::path& root, std::string_view identity) {
  return root / fmt::format(".freshet-{}", identity);
}

void check_done(const std::error_code& problem, std::string_view action, const fs::path& path) {
  if (!problem) return;
  throw Error(sqlstate::kIoError, fmt::format("could not {} \"{}\": {}", action, path.native(), problem.message()));
}

// Throws where it cannot tell, since a file that is wrongly taken to be gone would be lost.
bool is_there(const fs::path& path) {
  std::error_code problem;
  const bool found = fs::exists(path, problem);
  check_done(problem, "look for", path);
  return found;
}

// Those of storage/file.h are private to the server. These two follow the umask, since others are to read them.
void create_shared_folders(const fs::path& folder) {
  std::error_code problem;
  fs::create_directories(folder, problem);
  check_done(problem, "create folder", folder);
}

void create_shared_file(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (descriptor < 0) check_done({errno, std::generic_category()}, "create file", path);
  ::close(descriptor);
}

}  // namespace

void StagingArea::create(const fs::path& root, std::string_view identity) {
  std::vector<fs::path> missing;
  for (fs::path folder = area_in(root, identity); !is_there(folder); folder = folder.parent_path())
    missing.push_back(folder);
  create_shared_folders(area_in(root, identity));
  for (const fs::path& folder : missing) sync_folder(folder.parent_path());
  StagingArea(root, identity).commit(0, {});
}

void StagingArea::remove(const fs::path& root, std::string_view identity) {
  const fs::path folder = area_in(root, identity);
  try {
    if (!is_there(folder)) return;
    StagingArea(root, identity).recover();
    std::error_code problem;
    fs::remove_all(folder, problem);
    check_done(problem, "remove folder", folder);
  } catch (Error& error) {
    error.hint = fmt::format("Remove \"{}\" by hand.", folder.native());
    throw;
  }
}

StagingArea::StagingArea(fs::path root, std::string_view identity)
    : root_(std::move(root)), folder_(area_in(root_, identity)) {
  // Making it again would write beneath a volume that is not mounted, and repeat what that volume holds.
  if (!is_there(folder_)) {
    throw Error(sqlstate::kUndefinedFile,
                fmt::format("folder \"{}\", which records what the sink has written, is missing", folder_.native()))
        .with_hint("Bring it back. If it is lost, create it empty; the latest rows may then be written again.");
  }
  lock_ = File(folder_, O_RDONLY | O_DIRECTORY);
  if (!lock_.try_lock()) {
    throw Error(sqlstate::kObjectInUse, fmt::format("folder \"{}\" is in use by another server", folder_.native()));
  }
}

uint64_t StagingArea::recover() {
  const Manifest manifest = read_manifest();
  // The last run may have ended between any rename and its sync.
  sync_places(manifest);
  sync_folder(folder_);
  publish(manifest);
  for (const std::string& name : list_folder(folder_)) {
    if (name != kManifestName) remove_file(folder_ / name);
  }
  return manifest.position;
}

size_t StagingArea::add_file(std::string place) {
  create_shared_file(staged(place));
  places_.push_back(std::move(place));
  return places_.size() - 1;
}

void StagingArea::append(size_t file, std::string_view bytes) const {
  const File open(staged(places_[file]), O_WRONLY);
  const uint64_t end = open.size();
  open.write(end, bytes);
  open.start_writeback(end, bytes.size());
}

void StagingArea::commit(uint64_t position, const std::stop_token& stop) {
  const Manifest manifest{position, std::exchange(places_, {})};
  for (const std::string& place : manifest.places) {
    if (stop.stop_requested()) throw Error(sqlstate::kQueryCanceled, "the sink was stopped");
    const File file(staged(place), O_WRONLY);
    file.sync();
    file.evict_before(file.size());  // Or a busy sink would push all else out of the kernel's cache.
  }
  sync_folder(folder_);
  write_manifest(manifest);
  publish(manifest);
}

// With another ending, so that no search for the published files finds it.
fs::path StagingArea::staged(const std::string& place) const {
  return folder_ / fs::path(place).filename().replace_extension(".staged");
}

StagingArea::Manifest StagingArea::read_manifest() const {
  const fs::path path = folder_ / kManifestName;
  if (!is_there(path)) return {};
  const std::string bytes = File(path, O_RDONLY).read_all();
  const std::string_view body = std::string_view(bytes).substr(std::min(bytes.size(), auth::kDigestBytes));
  if (!bytes.starts_with(auth::sha256(body))) throw damaged(path, "its checksum is wrong");
  return from_bytes<Manifest>(body);
}

void StagingArea::write_manifest(const Manifest& manifest) const {
  const std::string body = to_bytes(manifest);
  create_shared_file(folder_ / kNextManifestName);
  const File next(folder_ / kNextManifestName, O_WRONLY);
  next.write(0, auth::sha256(body) + body);
  next.sync();
  rename_file(folder_ / kNextManifestName, folder_ / kManifestName);
  sync_folder(folder_);
}

void StagingArea::publish(const Manifest& manifest) const {
  for (const std::string& place : manifest.places) {
    if (!is_there(staged(place))) continue;
    create_shared_folders((root_ / place).parent_path());
    rename_file(staged(place), root_ / place);
  }
  // The new names last before the old ones go.
  sync_places(manifest);
  sync_folder(folder_);
}

void StagingArea::sync_places(const Manifest& manifest) const {
  std::set<fs::path> folders;
  for (fs::path path : manifest.places) {
    while (!path.empty()) folders.insert(path = path.parent_path());
  }
  for (const fs::path& folder : folders) {
    // A consumer may have taken it away.
    if (is_there(root_ / folder)) sync_folder(root_ / folder);
  }
}

}  // namespace freshet
