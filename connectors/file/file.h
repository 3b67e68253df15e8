#pragma once

#include "connectors/connector.h"

namespace freshet {

/// Writes changes to CSV or JSON files in a folder, exactly once. docs/files.md gives the options and the layout.
const Connector& file_connector();

}  // namespace freshet
