#include <random>

#include "common/clock.h"
#include "functions/builtins.h"

namespace freshet::functions {
namespace {

TimestampTz now(CallContext& context) { return {{context.now}}; }

TimestampTz clock_timestamp() { return {{system_time()}}; }

/// From 0 up to, but not including, 1. Not for secrets.
double random_fraction() {
  thread_local std::mt19937_64 generator(uint64_t{std::random_device()()} << 32 | std::random_device()());
  return static_cast<double>(generator() >> 11) * 0x1p-53;
}

/// Drivers read the PostgreSQL version from the start of this.
std::string_view version() { return "PostgreSQL 15.0 (Freshet " FRESHET_VERSION ")"; }

}  // namespace

void register_system_functions(Registry& registry) {
  registry.add<now>("now").stable();
  registry.add<now>("transaction_timestamp").stable();
  registry.add<clock_timestamp>("clock_timestamp").not_immutable();
  registry.add<random_fraction>("random").not_immutable();
  registry.add<version>("version").stable();
}

}  // namespace freshet::functions
