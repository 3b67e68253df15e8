#include "formats/message_keys.h"

#include <fmt/core.h>

#include "formats/decoding.h"
#include "formats/json/json_writer.h"
#include "formats/raw/raw_format.h"

namespace freshet {
namespace {

/// Producers write the key 7 as `7` as often as `{"id": 7}`. The first byte tells which it is: that of an object, a
/// JSON string or a registry's frame, or any other.
class BareOrFormattedDecoder final : public RecordDecoder {
 public:
  BareOrFormattedDecoder(const RecordSpec& spec, bool json, std::unique_ptr<RecordDecoder> formatted)
      : fields_(spec.fields), json_(json), formatted_(std::move(formatted)) {
    ConnectorOptions none({});
    bare_ = open_raw_decoder(spec, none);
    append_json_string(opening_, fields_[0].name);
    opening_ += ':';
  }

  DecodedRecords decode(std::span<const std::string_view> keys, Arena& arena) override {
    std::vector<std::optional<std::string_view>> bare_keys(keys.size());
    std::vector<std::optional<std::string_view>> formatted_keys(keys.size());
    for (size_t i = 0; i < keys.size(); ++i) {
      formatted_keys[i] = as_formatted(keys[i], arena);
      if (!formatted_keys[i]) bare_keys[i] = keys[i];
    }
    const DecodedSubset bare(*bare_, bare_keys, arena);
    const DecodedSubset formatted(*formatted_, formatted_keys, arena);
    DecodedRecords decoded{Batch::allocate(fields_, bare.rows().size + formatted.rows().size, arena)};
    for (uint32_t i = 0; i < keys.size(); ++i) {
      const DecodedSubset& from = bare_keys[i] ? bare : formatted;
      if (const std::string* reason = from.reason(i)) decoded.rejected.push_back({i, *reason});
      for (size_t row = from.first_row(i); row < from.first_row(i + 1); ++row) {
        copy_datum(from.rows().columns[0], row, decoded.rows.columns[0], decoded.record_of.size());
        decoded.record_of.push_back(i);
      }
    }
    return decoded;
  }

 private:
  std::optional<std::string_view> as_formatted(std::string_view key, Arena& arena) const {
    if (key.starts_with('\0') || (json_ && key.starts_with('{'))) return key;
    if (!json_ || key.size() < 2 || key.front() != '"' || key.back() != '"') return std::nullopt;
    char* const object = arena.allocate(opening_.size() + key.size() + 1);
    char* const end = std::ranges::copy(key, std::ranges::copy(opening_, object).out).out;
    *end = '}';
    return std::string_view(object, end + 1);
  }

  Schema fields_;
  bool json_;
  std::string opening_ = "{";
  std::unique_ptr<RecordDecoder> formatted_;
  std::unique_ptr<RecordDecoder> bare_;
};

}  // namespace

KeyOpener::KeyOpener(const MessageSpec& spec, const RecordFormat& value_format, ConnectorOptions options)
    : spec_{.name = spec.name, .subject = spec.topic + "-key", .registry = spec.registry},
      format_(value_format),
      inherited_(options.take_prefixed("")) {
  for (const uint32_t column : spec.key) spec_.fields.push_back(spec.fields[column]);
  std::erase_if(inherited_, [](const Option& option) {
    return option.name == "header" || option.name == "schema" || option.name == "message" ||
           option.name.ends_with(".path");
  });
}

template <class Open>
auto KeyOpener::open(ConnectorOptions& options, Open open_format) {
  if (const std::optional<std::string> name = options.take("key_format"); name && *name != format_.name) {
    format_ = record_format(*name);
  }
  const std::vector<Option> own = options.take_prefixed("key_");
  std::vector<Option> all = own;
  for (const Option& option : inherited_) {
    if (std::ranges::count(own, option.name, &Option::name) == 0) all.push_back(option);
  }
  ConnectorOptions key_options(all);
  auto opened = open_format(key_options, std::ranges::count(own, "schema", &Option::name) > 0);
  for (const Option& option : own) {
    if (key_options.take(option.name)) {
      throw bad_option("key_" + option.name, fmt::format("is not known to the key's format, {}", format_.name));
    }
  }
  return opened;
}

std::unique_ptr<RecordDecoder> KeyOpener::open_decoder(ConnectorOptions& options) {
  spec_.fields = all_nullable(std::move(spec_.fields));
  return open(options, [&](ConnectorOptions& key_options, bool has_schema) -> std::unique_ptr<RecordDecoder> {
    const bool json = format_.name == "json";
    if (spec_.fields.size() > 1 || has_schema || format_.name == "raw" || format_.name == "csv") {
      return format_.open_decoder(spec_, key_options);
    }
    if (!json && !spec_.registry) return open_raw_decoder(spec_, key_options);
    return std::make_unique<BareOrFormattedDecoder>(spec_, json, format_.open_decoder(spec_, key_options));
  });
}

std::unique_ptr<RecordEncoder> KeyOpener::open_encoder(ConnectorOptions& options) {
  return open(options, [&](ConnectorOptions& key_options, bool) { return format_.open_encoder(spec_, key_options); });
}

}  // namespace freshet
