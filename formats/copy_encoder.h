#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"
#include "common/copy_format.h"

namespace freshet {

/// COPY's text and CSV formats, outbound. Each call appends one record with its newline.
class CopyEncoder {
 public:
  explicit CopyEncoder(CopyFormat format, std::string time_zone = "UTC");

  void append_header(std::string& out, const Schema& fields);
  void append_row(std::string& out, const Batch& batch, size_t row);

 private:
  void append_escaped(std::string& out, std::string_view text) const;
  void append_csv(std::string& out, std::string_view text, bool force_quote, bool alone) const;

  CopyFormat format_;
  std::string time_zone_;
  std::array<bool, 256> special_{};  ///< The bytes that need a backslash in text, or quotes in CSV.
  std::vector<bool> force_quote_;    ///< By column, up to the last that is forced.
  std::string value_;
};

}  // namespace freshet
