#pragma once

#include "tests/fault/disk_faults.h"
#include "tests/fault/durable_image.h"
#include "tests/support/ledger.h"

namespace freshet::testing {

inline constexpr uint64_t kMegabyte = uint64_t{1} << 20;

/// A server with a Ledger, under the fault layer. It writes a checkpoint only when it has a reason other than time.
class FaultyDisk : public ServerTest {
 protected:
  void SetUp() override {
    image_.sync_everything();
    server_.environment = fault_layer_environment(disk_);
    start(flags_);
    Ledger::create(*client_);
  }

  std::string write(int rows = Ledger::kSmall) { return ledger_.write(*client_, rows); }
  void check() { ledger_.check(*client_); }

  void crash(bool cut_power) {
    server_.kill();
    if (cut_power) image_.cut_power();
    start(flags_);
  }

  Lines flags_ = {"--disk-reserve", "4MB", "--checkpoint-interval", "3600"};
  const fs::path disk_ = server_.data().parent_path();
  const DurableImage image_{disk_};
  DiskFaults faults_{disk_};
  Ledger ledger_;
};

}  // namespace freshet::testing
