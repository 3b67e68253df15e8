#pragma once

#include "connectors/connector.h"

namespace freshet {

// docs/postgres.md describes both.

/// Keeps tables equal to PostgreSQL's, by logical replication.
const Connector& postgres_cdc_connector();

/// Writes the changes of a relation into a table of PostgreSQL's.
const Connector& postgres_connector();

}  // namespace freshet
