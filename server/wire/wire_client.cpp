#include "server/wire/wire_client.h"

#include <fmt/format.h>

namespace freshet::wire {

void WireClient::describe(const Schema& columns) { writer_.row_description(columns); }

void WireClient::rows(const Batch& batch) {
  for (size_t row = 0; row < batch.size; ++row) writer_.data_row(batch, row, time_zone);
}

void WireClient::complete(std::string_view tag) {
  completed_any_ = true;
  writer_.command_complete(tag);
}

void WireClient::notice(const Notice& notice) { writer_.notice(notice); }

void WireClient::begin_copy_in(size_t columns) {
  writer_.copy_in_response(columns);
  writer_.flush();
  copying_in_ = true;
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
        copy_failure_ = reader_.string_body();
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

void WireClient::begin_copy_out(size_t columns) { writer_.copy_out_response(columns); }

void WireClient::write_copy_record(std::string_view record) { writer_.copy_data(record); }

void WireClient::end_copy_out() { writer_.copy_done(); }

}  // namespace freshet::wire
