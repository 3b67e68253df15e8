#pragma once

#include <string>
#include <string_view>

#include "common/batch.h"

namespace freshet::avro {

/// Writes rows as records of a schema that is made from their fields.
class RowWriter {
 public:
  explicit RowWriter(Schema fields) : fields_(std::move(fields)) {}

  /// The names of the fields and these two must be valid in Avro.
  std::string declaration(std::string_view space, std::string_view name) const;

  void append(std::string& out, const Batch& rows, size_t row) const;

 private:
  Schema fields_;
};

/// The branches of a type that may be null.
inline constexpr int64_t kNullBranch = 0;
inline constexpr int64_t kValueBranch = 1;

void append_bytes(std::string& out, std::string_view bytes);

}  // namespace freshet::avro
