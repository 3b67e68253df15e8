#pragma once

#include "connectors/connector.h"

namespace freshet::postgres {

/// Follows the tables of one dsn through one slot.
std::unique_ptr<Source> open_cdc_source(std::span<const SourceTarget> targets, std::span<const SourceTarget> resting,
                                        std::stop_token stop);

}  // namespace freshet::postgres
