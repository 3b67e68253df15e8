#include "server/wire/wire_client.h"

#include <fmt/format.h>

namespace freshet::wire {

void WireClient::describe(const ResultColumns& columns, const Formats& formats) {
  writer_.row_description(columns, formats);
}

void WireClient::rows(const Batch& batch, const Formats& formats) {
  for (size_t row = 0; row < batch.size; ++row) writer_.data_row(batch, row, formats, time_zone);
}

void WireClient::complete(std::string_view tag) { writer_.command_complete(tag); }

void WireClient::notice(const Notice& notice) { writer_.notice(notice); }

void WireClient::begin_copy_in(size_t columns, Format format) {
  writer_.copy_in_response(columns, format);
  writer_.flush();
  copying_in_ = true;
  copy_failure_.reset();
}

std::optional<std::string_view> WireClient::read_copy_data() {
  try {
    if (const auto piece = next_copy_piece()) return piece;
  } catch (...) {
    lost_ = current_error();
    throw;
  }
  if (copy_failure_) throw Error(sqlstate::kQueryCanceled, "COPY from stdin failed: " + *copy_failure_);
  return std::nullopt;
}

std::optional<std::string_view> WireClient::next_copy_piece() {
  if (!copying_in_) return std::nullopt;
  if (const std::string_view piece = reader_.piece(); !piece.empty()) return piece;
  while (copying_in_) {
    switch (const Request request = reader_.next()) {
      case Request::CopyData:
        if (const std::string_view piece = reader_.piece(); !piece.empty()) return piece;
        break;
      case Request::CopyFail:
        copy_failure_ = decode_text(reader_.body());
        [[fallthrough]];
      case Request::CopyDone:
        copying_in_ = false;
        break;
      case Request::Flush:
      case Request::Sync:  // Drivers send these before they learn that the statement was a COPY.
        break;
      default:
        throw protocol_violation(
            fmt::format("unexpected message type '{}' during COPY from stdin", static_cast<char>(request)));
    }
  }
  return std::nullopt;
}

void WireClient::begin_copy_out(size_t columns, Format format) { writer_.copy_out_response(columns, format); }

void WireClient::write_copy_record(std::string_view record) { writer_.copy_data(record); }

void WireClient::end_copy_out() { writer_.send(Signal::CopyDone); }

void WireClient::keep_in_touch() {
  writer_.flush();
  if (!socket_.peer_has_left()) return;
  lost_.emplace(sqlstate::kConnectionFailure, "the client left while its statement waited");
  throw Error(*lost_);
}

}  // namespace freshet::wire
