#pragma once

#include "connectors/sink.h"
#include "engine/commit/coordinator.h"
#include "engine/connectors/link_thread.h"

namespace freshet {

/// What a connector is to know of a sink.
SinkSpec sink_spec(const RelationPtr& sink, const Catalog& catalog);

/// The work of a sink: it cuts the durable part of the outbox into transactions, and frees what the target has taken.
LinkThread::Work delivery_work(Coordinator& coordinator, StatusBoard& board, SinkSpec spec);

}  // namespace freshet
