#pragma once

#include <string>

#include "common/batch.h"
#include "common/copy_format.h"

namespace freshet {

/// COPY's text and CSV formats, outbound. Each call appends one record with its newline.
class CopyEncoder {
 public:
  explicit CopyEncoder(CopyFormat format);

  void append_header(std::string& out, const Schema& fields);
  void append_row(std::string& out, const Batch& batch, size_t row);
};

}  // namespace freshet
