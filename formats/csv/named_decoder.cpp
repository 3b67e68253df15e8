#include "formats/csv/named_decoder.h"

#include <fmt/core.h>

#include "common/ascii.h"
#include "common/utf8.h"
#include "formats/byte_masks.h"
#include "formats/diagnosis.h"
#include "formats/field_text.h"
#include "formats/hints.h"

namespace freshet {
namespace {

constexpr size_t kMaxNames = 10'000;
constexpr size_t kShownCharacters = 100;

Error bad_header(std::string message) { return {sqlstate::kBadCopyFileFormat, std::move(message)}; }

std::vector<std::string> names_in_header(const RecordIndex& index, const CopyFormat& format) {
  if (index.field_count(0) > kMaxNames) {
    throw Error(sqlstate::kTooManyColumns, fmt::format("the header has more than {} names", kMaxNames));
  }
  Arena arena;
  std::vector<std::string> names;
  for (size_t i = 0; i < index.field_count(0); ++i) {
    names.emplace_back(field_text(index.field(0, i), format, {.force_not_null = true}, arena).value_or(""));
  }
  return names;
}

/// The field of just this name, or else the first that differs only in letter case and surrounding spaces.
std::optional<size_t> field_named(const Schema& fields, std::string_view name) {
  auto found = std::ranges::find(fields, name, &Field::name);
  if (found == fields.end()) {
    name.remove_prefix(std::min(name.find_first_not_of(' '), name.size()));
    name = name.substr(0, name.find_last_not_of(' ') + 1);
    found = std::ranges::find_if(fields, [&](const Field& field) { return equal_ignoring_case(field.name, name); });
  }
  return found == fields.end() ? std::nullopt : std::optional<size_t>(found - fields.begin());
}

}  // namespace

NamedCopyDecoder::NamedCopyDecoder(std::string relation, Schema fields, CopyFormat format, std::string time_zone)
    : relation_(std::move(relation)),
      fields_(std::move(fields)),
      format_(std::move(format)),
      time_zone_(std::move(time_zone)) {}

void NamedCopyDecoder::read_header(std::string_view bytes) {
  by_position_.reset();
  const RecordIndex index(without_byte_order_mark(bytes), format_);
  header_failure_ = Diagnosis{relation_, {}, format_, index, true, time_zone_}.of_header();
  if (header_failure_ || index.records() == 0) return;
  try {
    Schema present = match(names_in_header(index, format_), index.record(0));
    CopyFormat format = format_;
    for (std::vector<uint32_t>* columns : {&format.force_null, &format.force_not_null}) {
      std::erase_if(*columns, [&](uint32_t column) { return !sources_[column]; });
      for (uint32_t& column : *columns) column = *sources_[column];
    }
    by_position_.emplace(relation_, std::move(present), std::move(format), time_zone_);
  } catch (Error& error) {
    header_failure_ = {std::move(error), 1,
                       fmt::format(": \"{}\"", first_characters(index.record(0), kShownCharacters))};
  }
}

Schema NamedCopyDecoder::match(const std::vector<std::string>& names, std::string_view line) {
  if (line.empty())
    throw bad_header("header line is empty").with_hint("Remove the empty lines at the start of the data.");
  sources_.assign(fields_.size(), std::nullopt);
  Schema present;
  std::string_view unknown;
  for (const std::string& name : names) {
    const std::optional<size_t> field = field_named(fields_, name);
    if (field && sources_[*field]) {
      throw bad_header(fmt::format("the header names column \"{}\" twice", fields_[*field].name));
    }
    if (field && name.starts_with(' ') && name != fields_[*field].name && is_string(fields_[*field].type.id)) {
      throw bad_header(fmt::format("the header has a space before \"{}\"", fields_[*field].name))
          .with_hint("Spaces after a delimiter would be part of that column's text. Remove them.");
    }
    if (field) sources_[*field] = present.size();
    if (!field && unknown.empty()) unknown = first_characters(name, kShownCharacters);
    present.push_back(field ? fields_[*field] : Field{name, TypeId::Text});
  }
  if (std::ranges::none_of(sources_, &std::optional<uint32_t>::has_value)) {
    throw bad_header("the header names none of the columns").with_hint(header_hint(line, format_));
  }
  // A spare name and a column that is left NULL may well be one column, spelled in two ways.
  for (uint32_t i = 0; i < fields_.size() && !unknown.empty(); ++i) {
    if (sources_[i] || std::ranges::count(format_.defaulted, i) > 0) continue;
    throw bad_header(
        fmt::format(R"(the header has "{}", which is no column, and lacks column "{}")", unknown, fields_[i].name))
        .with_hint("Correct the name. Names that are no columns are passed over only if no column would be left NULL.");
  }
  return present;
}

DecodedBlock NamedCopyDecoder::decode(std::string_view bytes, bool first, Arena& arena) const {
  if (!by_position_) return {.failure = header_failure_};
  DecodedBlock decoded = by_position_->decode(bytes, first, arena);
  const size_t rows = decoded.rows.size;
  const auto uninitialised = [&](Type type) { return Batch::allocate({{.type = type}}, rows, arena).columns[0]; };
  std::vector<Column> columns;
  for (size_t i = 0; i < fields_.size(); ++i) {
    columns.push_back(sources_[i] ? decoded.rows.columns[*sources_[i]] : uninitialised(fields_[i].type));
    if (!sources_[i]) std::memset(columns.back().nulls, 1, rows);
  }
  for (const uint32_t field : format_.defaulted) {
    columns.push_back(uninitialised(TypeId::Bool));
    std::fill_n(columns.back().as<bool>(), rows, !sources_[field]);
  }
  decoded.rows.columns = std::move(columns);
  return decoded;
}

uint64_t NamedCopyDecoder::line_of_row(const CopyBlock& block, size_t row) const {
  return by_position_ ? by_position_->line_of_row(block, row) : 0;
}

}  // namespace freshet
