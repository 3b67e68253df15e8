#pragma once

#include "server/gate/gate.h"
#include "server/http/lookout.h"
#include "server/http/password_checker.h"
#include "server/http/tokens.h"

namespace freshet::http {

/// What all HTTP connections share.
struct Service {
  Gate& gate;
  PasswordChecker passwords;
  Tokens tokens;
  Lookout lookout;
};

}  // namespace freshet::http
