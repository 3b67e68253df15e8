// The fault layer's controls, for tests that are not written in C++.

#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "tests/fault/disk_faults.h"
#include "tests/fault/durable_image.h"

namespace {

using freshet::testing::DiskFaults;
using freshet::testing::DurableImage;

constexpr const char* kUsage = R"(expected DISK and one of
  sync         take all that is in the folder as synced
  cut          replace it with what was synced
  fill BYTES   leave only this much room
  free         lift that limit)";

void control(const std::vector<std::string>& words) {
  if (words.size() < 2 || words.size() != (words[1] == "fill" ? 3 : 2)) throw std::invalid_argument(kUsage);
  const DurableImage image(words[0]);
  DiskFaults faults(words[0]);
  if (words[1] == "sync") return image.sync_everything();
  if (words[1] == "cut") return image.cut_power();
  if (words[1] == "fill") return faults.leave_free(std::stoull(words[2]));
  if (words[1] == "free") return faults.lift_limit();
  throw std::invalid_argument(kUsage);
}

}  // namespace

int main(int count, char** arguments) {
  try {
    control({arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "disk_control: %s\n", error.what());
    return 1;
  }
  return 0;
}
