#pragma once

#include <string>
#include <vector>

#include "formats/options.h"

namespace freshet::kafka {

/// What sources and sinks have in common.
struct Settings {
  std::string brokers;
  std::string topic;
  std::vector<Option> properties;  ///< The user's, for librdkafka.
};

/// Takes `brokers`, `topic` and "kafka.*". Throws if a property is not the user's to set.
Settings take_settings(ConnectorOptions& options);

}  // namespace freshet::kafka
