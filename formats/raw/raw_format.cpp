#include "formats/raw/raw_format.h"

#include <fmt/core.h>

#include "common/utf8.h"
#include "formats/decoding.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

const Field& only_field(const RecordSpec& spec) {
  if (spec.fields.size() == 1) return spec.fields.front();
  throw Error(sqlstate::kInvalidParameterValue,
              fmt::format("the raw format holds one column, and there are {}", spec.fields.size()));
}

class RawDecoder final : public RecordDecoder {
 public:
  explicit RawDecoder(Field field) : field_(std::move(field)) {}

  DecodedRecords decode(std::span<const std::string_view> records, Arena& arena) override {
    DecodedRecords decoded{Batch::allocate({field_}, records.size(), arena)};
    for (uint32_t i = 0; i < records.size(); ++i) {
      CallContext context{.arena = &arena};
      read(context, records[i], decoded.rows.columns[0].as<char>() + decoded.record_of.size() * field_.type.width());
      if (context.error) {
        decoded.rejected.push_back({i, reason_of(*context.error, "column " + field_.name)});
      } else {
        decoded.record_of.push_back(i);
      }
    }
    decoded.rows.size = decoded.record_of.size();
    return decoded;
  }

 private:
  void read(CallContext& context, std::string_view record, void* datum) const {
    if (record.size() > String::kMaxSize) {
      context.fail({sqlstate::kProgramLimitExceeded,
                    fmt::format("the record is longer than the limit of {} MB", String::kMaxSize >> 20)});
    } else if (field_.type.id == TypeId::Bytea) {
      *static_cast<String*>(datum) = String(record);
    } else if (const std::optional<size_t> invalid = find_invalid_utf8(record)) {
      context.fail(invalid_utf8(record, *invalid).with_hint("Only a bytea column takes bytes that are not text."));
    } else {
      parse_datum(context, field_.type, record, datum);
    }
  }

  Field field_;
};

class RawEncoder final : public RecordEncoder {
 public:
  explicit RawEncoder(Field field) : field_(std::move(field)) {}

  void encode(std::string& out, const Batch& rows, size_t row) override {
    const void* const datum = rows.columns[0].at(row);
    if (datum == nullptr) {
      throw Error(sqlstate::kNullValueNotAllowed,
                  fmt::format("column \"{}\" is NULL, which the raw format cannot hold", field_.name));
    }
    if (field_.type.id == TypeId::Bytea) {
      out += static_cast<const String*>(datum)->view();
    } else {
      append_text(out, field_.type, datum);
    }
  }

 private:
  Field field_;
};

}  // namespace

std::unique_ptr<RecordDecoder> open_raw_decoder(const RecordSpec& spec, ConnectorOptions& /*options*/) {
  if (!spec.paths.empty()) throw unsupported("a path in the raw format", "Leave the option out.");
  return std::make_unique<RawDecoder>(only_field(spec));
}

std::unique_ptr<RecordEncoder> open_raw_encoder(const RecordSpec& spec, ConnectorOptions& /*options*/) {
  return std::make_unique<RawEncoder>(only_field(spec));
}

}  // namespace freshet
