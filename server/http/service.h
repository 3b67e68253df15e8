#pragma once

#include "server/gate/gate.h"
#include "server/http/lookout.h"
#include "server/http/password_checker.h"

namespace freshet::http {

/// What all HTTP connections share.
struct Service {
  Gate& gate;
  PasswordChecker passwords;
  Lookout lookout;
};

}  // namespace freshet::http
