#pragma once

#include "connectors/connector.h"

namespace freshet::postgres {

/// Tries all of the sink's statements on no rows, and rolls back.
void check_table_sink(const SinkSpec& spec, std::stop_token stop);

std::unique_ptr<Sink> open_table_sink(const SinkSpec& spec, std::stop_token stop);

/// Deletes the sink's note of its progress.
void forget_table_sink(const Relation& sink);

}  // namespace freshet::postgres
