#include "engine/sessions/interrupts.h"

#include <algorithm>

namespace freshet {
namespace {

using std::chrono::steady_clock;

/// How soon a waiting statement learns that its client has left.
constexpr std::chrono::seconds kPatience{1};

}  // namespace

void Interrupts::cancel() {
  cancelled_ = true;
  doorbell_->ring();
}

void Interrupts::terminate() {
  terminated_ = true;
  doorbell_->ring();
}

void Interrupts::start_timeout(std::chrono::milliseconds timeout) {
  deadline_ = timeout.count() > 0 ? std::optional(steady_clock::now() + timeout) : std::nullopt;
}

void Interrupts::check() const {
  if (terminated_) throw session_terminated();
  if (cancelled_) throw Error(sqlstate::kQueryCanceled, "canceling statement due to user request");
  if (deadline_ && steady_clock::now() >= *deadline_) {
    throw Error(sqlstate::kQueryCanceled, "canceling statement due to statement timeout");
  }
}

void Interrupts::wait() {
  client_.keep_in_touch();
  const steady_clock::time_point soon = steady_clock::now() + kPatience;
  doorbell_->wait_until(std::min(soon, deadline_.value_or(soon)));
  check();
}

Error session_terminated() { return {sqlstate::kAdminShutdown, "terminating connection due to administrator command"}; }

}  // namespace freshet
