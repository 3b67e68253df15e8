#pragma once

#include "connectors/connector.h"

namespace freshet {

/// Made-up rows at a steady rate. docs/datagen.md lists the options.
const Connector& datagen_connector();

}  // namespace freshet
