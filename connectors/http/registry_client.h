#pragma once

#include <memory>
#include <stop_token>

#include "formats/options.h"
#include "formats/schema_registry.h"

namespace freshet {

/// Takes the option `registry` and those that go with it. Gives null if there is none. With `probe` it also asks the
/// registry something, and throws if that fails.
std::shared_ptr<SchemaRegistry> open_registry(ConnectorOptions& options, bool probe, std::stop_token stop);

}  // namespace freshet
