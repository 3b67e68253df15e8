#include "connectors/file/line_encoder.h"

#include <fmt/core.h>

#include "common/ascii.h"
#include "formats/copy_encoder.h"
#include "formats/csv/csv_format.h"
#include "formats/messages.h"

namespace freshet {
namespace {

Schema take_diff_column(const SinkSpec& spec, ConnectorOptions& options) {
  const std::optional<std::string> given = options.take("diff_column");
  if (!given && spec.append_only) return {};
  const std::string name = given.value_or("diff");
  if (name.empty()) throw bad_option("diff_column", "is empty");
  // Many readers ignore the case of names, and make columns of the folders' names.
  for (const Schema* fields : {&spec.columns, &spec.routing}) {
    for (const Field& field : *fields) {
      if (!equal_ignoring_case(field.name, name)) continue;
      throw Error(sqlstate::kDuplicateColumn,
                  fmt::format("column \"{}\" has the name of the column that the sink adds", field.name))
          .with_hint("Give that another name with the option diff_column.");
    }
  }
  return {{name, TypeId::Int32, false}};
}

// The options are a copy, since the encoder of the rows takes them too.
std::string csv_header(const Schema& fields, ConnectorOptions options) {
  std::string line;
  CopyEncoder(take_csv_options(options)).append_header(line, fields);
  return line;
}

}  // namespace

LineEncoder::LineEncoder(const SinkSpec& spec, ConnectorOptions& options) : diff_(take_diff_column(spec, options)) {
  Schema fields = diff_;
  fields.insert(fields.end(), spec.columns.begin(), spec.columns.end());
  const RecordFormat& format = record_format(options.take_choice("format", {"json", "csv"}).value_or("json"));
  const bool csv = format.name == "csv";
  extension_ = csv ? ".csv" : ".jsonl";
  if (csv && options.take_boolean("header").value_or(true)) header_ = csv_header(fields, options);
  encoder_ = format.open_encoder({.fields = std::move(fields), .name = spec.input}, options);
}

Batch LineEncoder::rows_of(const OutgoingRows& changes, Arena& arena) const {
  if (diff_.empty()) return changes.rows;
  Batch rows = Batch::allocate(diff_, changes.rows.size, arena);
  for (size_t row = 0; row < rows.size; ++row) {
    const ChangeKind kind = changes.kinds[row];
    rows.columns[0].as<int32_t>()[row] = kind == ChangeKind::Insert || kind == ChangeKind::After ? 1 : -1;
  }
  rows.columns.insert(rows.columns.end(), changes.rows.columns.begin(), changes.rows.columns.end());
  return rows;
}

void LineEncoder::append_line(std::string& out, const Batch& rows, size_t row) {
  encoder_->encode(out, rows, row);
  out += '\n';
}

}  // namespace freshet
