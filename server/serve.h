#pragma once

#include "server/settings/configuration.h"

namespace freshet {

/// `freshet serve`: recovers the database and serves it until SIGTERM or SIGINT. Returns false if it has logged a
/// failure instead. Call it before any thread is started.
bool serve(const settings::Configuration& configuration);

}  // namespace freshet
