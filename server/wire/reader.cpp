#include "server/wire/reader.h"

#include <utility>

namespace freshet::wire {

std::string_view Reader::startup_packet(Deadline deadline) {
  return take_exactly(body_size(take_exactly(4, deadline), kMaxControlBytes, "startup packet"), deadline);
}

std::string_view Reader::password_message(Deadline deadline) {
  if (static_cast<Request>(take_at_most(1, deadline).front()) != Request::Password) {
    throw protocol_violation("expected an answer to the request for authentication");
  }
  return take_exactly(body_size(take_exactly(4, deadline), size_limit(Request::Password), "message"), deadline);
}

Request Reader::next() {
  skip_body();
  if (gathered_.capacity() > kBufferBytes) std::string().swap(gathered_);
  const auto request = static_cast<Request>(take_at_most(1).front());
  const size_t limit = size_limit(request);
  unread_ = body_size(take_exactly(4), limit, "message");
  return request;
}

Request Reader::peek() {
  skip_body();
  await_bytes({});
  return static_cast<Request>(arrived_.front());
}

std::string_view Reader::body() { return take_exactly(std::exchange(unread_, 0)); }

std::string_view Reader::piece() {
  if (unread_ == 0) return {};
  const std::string_view bytes = take_at_most(unread_);
  unread_ -= bytes.size();
  return bytes;
}

bool Reader::read_ahead() {
  if (backlog_.empty() || backlog_.back().size() == kBufferBytes) {
    if (backlog_.size() == kMaxBacklogBytes / kBufferBytes) return false;
    backlog_.emplace_back();
  }
  std::string& block = backlog_.back();
  size_t filled = block.size();
  bool open = true;
  block.resize(kBufferBytes);
  try {
    filled += socket_.read_available(std::span(block).subspan(filled));
  } catch (const Error&) {
    open = false;  // The next read of the socket meets the same end, in its turn.
  }
  block.resize(filled);
  if (block.empty()) backlog_.pop_back();
  return open;
}

void Reader::skip_body() {
  while (unread_ > 0) piece();
}

void Reader::await_bytes(Deadline deadline) {
  if (!arrived_.empty()) return;
  if (buffer_size_ < kBufferBytes && (was_filled_ || !backlog_.empty())) {
    buffer_ = std::make_unique_for_overwrite<char[]>(buffer_size_ = kBufferBytes);
  }
  if (backlog_.empty()) {
    arrived_ = {buffer_.get(), socket_.read({buffer_.get(), buffer_size_}, deadline)};
    was_filled_ = arrived_.size() == buffer_size_;
  } else {
    arrived_ = {buffer_.get(), backlog_.front().copy(buffer_.get(), kBufferBytes)};
    backlog_.pop_front();
  }
}

std::string_view Reader::take_at_most(size_t count, Deadline deadline) {
  await_bytes(deadline);
  const std::string_view bytes = arrived_.substr(0, count);
  arrived_.remove_prefix(bytes.size());
  return bytes;
}

std::string_view Reader::take_exactly(size_t count, Deadline deadline) {
  if (count > 0 && count <= arrived_.size()) return take_at_most(count);
  gathered_.clear();
  while (gathered_.size() < count) gathered_ += take_at_most(count - gathered_.size(), deadline);
  return gathered_;
}

}  // namespace freshet::wire
