#pragma once

#include <cstdint>
#include <string>

#include "formats/changes.h"
#include "formats/json/json_writer.h"

namespace freshet {

/// The JSON of one request, which holds changes of one epoch. It depends on the outbox alone, and not on names or the
/// clock, so a request that is sent again is the same to the byte.
class RequestBody {
 public:
  explicit RequestBody(const Schema& columns) : writer_(columns) {}

  void begin(uint64_t position);
  void add(const OutgoingRows& changes);

  /// Empty if nothing was added.
  std::string finish();

 private:
  void append_preamble(int64_t epoch, int64_t time);

  JsonWriter writer_;
  uint64_t position_ = 0;
  std::string text_;
};

}  // namespace freshet
