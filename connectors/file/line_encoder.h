#pragma once

#include <memory>
#include <string>

#include "connectors/sink.h"
#include "formats/records.h"

namespace freshet {

/// What the files of a sink hold.
class LineEncoder {
 public:
  /// Takes the options `format`, `header`, `diff_column` and those of the format.
  LineEncoder(const SinkSpec& spec, ConnectorOptions& options);

  std::string_view extension() const { return extension_; }

  /// What each file starts with.
  const std::string& header() const { return header_; }

  /// The rows as they are written: with the diff column, if there is one.
  Batch rows_of(const OutgoingRows& changes, Arena& arena) const;

  void append_line(std::string& out, const Batch& rows, size_t row);

 private:
  Schema diff_;  ///< One field or none.
  std::string_view extension_;
  std::string header_;
  std::unique_ptr<RecordEncoder> encoder_;
};

}  // namespace freshet
