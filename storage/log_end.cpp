#include "storage/log_end.h"

#include <fcntl.h>

#include "storage/bytes.h"

namespace freshet {
namespace {

constexpr std::string_view kName = "END";

/// It lies within one sector, so it is never torn.
struct Contents {
  LogPosition position;
  uint64_t check;
};

}  // namespace

LogPosition LogEnd::read(const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / kName)) return 0;
  const std::string bytes = File(folder / kName, O_RDONLY).read_all();
  if (bytes.find_first_not_of('\0') == std::string::npos) return 0;  // A crash came before its first sync.
  if (bytes.size() == sizeof(Contents)) {
    const auto [position, check] = load_bytes<Contents>(bytes.data());
    if (check == checksum(bytes_of(position))) return position;
  }
  throw damaged(folder / kName, "it has a wrong checksum").with_hint("It holds no data. Delete it, and start again.");
}

LogEnd::LogEnd(const std::filesystem::path& folder, LogPosition durable) : file_(folder / kName, O_WRONLY | O_CREAT) {
  raise_to(durable);
  file_.sync();
}

void LogEnd::raise_to(LogPosition durable) const {
  file_.write(0, bytes_of(Contents{durable, checksum(bytes_of(durable))}));
}

}  // namespace freshet
