#include "functions/builtins.h"

namespace freshet::functions {
namespace {

TimestampTz now(CallContext& context) { return {{context.now}}; }

/// Drivers read the PostgreSQL version from the start of this.
std::string_view version() { return "PostgreSQL 15.0 (Freshet " FRESHET_VERSION ")"; }

}  // namespace

void register_system_functions(Registry& registry) {
  registry.add<now>("now").not_immutable();
  registry.add<version>("version").not_immutable();
}

}  // namespace freshet::functions
