#pragma once

#include "connectors/connector.h"

namespace freshet {

/// Posts changes as JSON, one request at a time. docs/webhooks.md gives the options and the form of a request.
const Connector& webhook_connector();

}  // namespace freshet
