#pragma once

#include "server/http/exchange.h"

namespace freshet::http {

/// Finds the request's route, logs its client in if that is needed, and runs it.
void dispatch(Exchange& exchange);

// A route is one of these, in a file of routes/, and a line in the table of routes.cpp. It fills in the response, or
// throws what the client is to be told.
void serve_console(Exchange& exchange);
void serve_end_of_token(Exchange& exchange);
void serve_health(Exchange& exchange);
void serve_ingest(Exchange& exchange);
void serve_metrics(Exchange& exchange);
void serve_new_token(Exchange& exchange);
void serve_sql(Exchange& exchange);
void serve_subscription(Exchange& exchange);

}  // namespace freshet::http
