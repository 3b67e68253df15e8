#pragma once

#include "connectors/connector.h"

namespace freshet {

/// Reads and writes topics of Apache Kafka. docs/kafka.md lists the options.
const Connector& kafka_connector();

}  // namespace freshet
