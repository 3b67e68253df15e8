#include "server/http/link.h"

#include "engine/session.h"
#include "server/http/refusal.h"

namespace freshet::http {

size_t Link::read(std::span<char> into, Instant deadline) const {
  try {
    return socket.read(into, deadline);
  } catch (Error& error) {
    if (std::chrono::steady_clock::now() < deadline) throw;
    throw Refusal(Status::RequestTimeout, std::move(error));
  }
}

void Link::write(std::string_view bytes) const {
  try {
    for (size_t sent = 0; sent < bytes.size(); sent += kPieceBytes) {
      socket.write(bytes.substr(sent, kPieceBytes), from_now(patience));
    }
  } catch (const Error&) {
    socket.stop_writing();
    throw;
  }
}

void Link::linger(Instant deadline) const {
  socket.end_output();
  std::string dropped(kPieceBytes, '\0');
  try {
    while (!interrupted_ && std::chrono::steady_clock::now() < deadline) socket.read(dropped, deadline);
  } catch (const Error&) {
    return;  // The end of the input, or of the time.
  }
}

void Link::set_session(Session* session) {
  const std::scoped_lock lock(mutex_);
  session_ = session;
}

void Link::cancel_statement() {
  const std::scoped_lock lock(mutex_);
  if (session_ != nullptr) session_->cancel();
}

void Link::interrupt(bool abruptly) {
  interrupted_ = true;
  cancel_statement();
  socket.stop_reading();
  if (abruptly) socket.stop_writing();
}

}  // namespace freshet::http
