#pragma once

// Freshet's C++ client: typed queries, batched appends, and subscriptions that resume.

#include "freshet/appender.h"
#include "freshet/connection.h"
#include "freshet/subscription.h"
