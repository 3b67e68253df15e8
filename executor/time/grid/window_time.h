#pragma once

#include <optional>
#include <string>

#include "executor/operator.h"
#include "executor/rows.h"
#include "plan/window_grid.h"

namespace freshet {

/// The time of a row, unless it is in no window. One whose windows would leave the range of timestamps fails.
inline std::optional<int64_t> window_time_of(const FlowContext& context, Worker& worker,
                                             const functions::WindowGrid& grid, const Batch& batch, size_t row,
                                             uint32_t column) {
  const auto* time = static_cast<const int64_t*>(batch.columns[column].at(row));
  if (time == nullptr || *time == kTimeInfinity || *time == kTimeMinusInfinity) return std::nullopt;
  if (grid.admits(*time)) return *time;
  context.on_failure(worker, {Error(sqlstate::kDatetimeFieldOverflow, "timestamp out of range"),
                              describe_row(batch, row), batch.weight(row)});
  return std::nullopt;
}

/// The least time that a row still to come can have.
inline int64_t least_to_come(const plan::Windowing& windowing, const Step& step) {
  if (windowing.complete) return kTimeInfinity;
  return windowing.frontier ? step.bound(*windowing.frontier, &Progress::horizon) : kTimeMinusInfinity;
}

/// Eight bytes that sort as the numbers do, and unlike the ordered form of a row can be read back.
inline void append_sortable(std::string& out, int64_t number) {
  const uint64_t bits = static_cast<uint64_t>(number) ^ (uint64_t{1} << 63);
  for (int shift = 56; shift >= 0; shift -= 8) out += static_cast<char>(bits >> shift);
}

inline int64_t read_sortable(std::string_view bytes) {
  uint64_t bits = 0;
  for (const char byte : bytes.substr(0, sizeof bits)) bits = bits << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(bits ^ (uint64_t{1} << 63));
}

}  // namespace freshet
