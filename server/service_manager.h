#pragma once

#include <string_view>

namespace freshet {

/// Sends lines such as "READY=1" to systemd as sd_notify(3) describes, if it has asked for them. A failure is logged.
void notify_service_manager(std::string_view state);

}  // namespace freshet
