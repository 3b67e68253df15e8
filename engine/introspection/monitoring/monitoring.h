#pragma once

#include <string>

namespace freshet::introspection {

/// The figures of freshet.server and freshet.activity that the current session may see, in Prometheus's text format.
std::string metrics_text();

}  // namespace freshet::introspection
