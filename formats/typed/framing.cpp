#include "formats/typed/framing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include <functional>

#include "common/big_endian.h"
#include "common/utf8.h"
#include "formats/decoding.h"

namespace freshet::typed {
namespace {

constexpr char kMagicByte = 0;
constexpr size_t kFrameSize = 5;
constexpr size_t kMaxPathCharacters = 200;

/// Runs `body`, and returns the reason if it fails because of what it reads.
std::optional<std::string> fault_of(const auto& body) {
  try {
    body();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code == sqlstate::kOutOfMemory || error.code == sqlstate::kQueryCanceled) throw;
    if (error.context.empty()) return reason_of(error);
    return fmt::format("field \"{}\": {}", first_characters(error.context, kMaxPathCharacters), reason_of(error));
  }
}

std::optional<std::string> fault_of_frame(std::string_view record) {
  if (!record.empty() && record[0] != kMagicByte) {
    const bool is_json = record[0] == '{' || record[0] == '[' || record[0] == '"';
    return fmt::format("wrong magic byte 0x{:02x}: a record with a schema id starts with 0x00{}",
                       static_cast<uint8_t>(record[0]), is_json ? ", and this one looks like JSON" : "");
  }
  if (record.size() >= kFrameSize) return std::nullopt;
  return fmt::format("the record has {} bytes, too few for a magic byte and a schema id", record.size());
}

class Decoder final : public RecordDecoder {
 public:
  Decoder(const Dialect& dialect, const RecordSpec& spec, std::span<const TimeUnit> units, ByteSpelling bytes)
      : dialect_(dialect),
        registry_(spec.registry),
        fields_(spec.fields),
        defaulted_(spec.defaulted),
        target_{Wanted::of(spec)} {
    for (size_t i = 0; i < fields_.size(); ++i) target_.columns.push_back({fields_[i].type, units[i], bytes});
  }

  /// Makes it read records that have no frame.
  void use_schema(std::string text, const std::string& message) {
    bare_ = dialect_.make_plan({.text = std::move(text)}, message, target_);
    require_match(*bare_);
  }

  DecodedRecords decode(std::span<const std::string_view> records, Arena& arena) override {
    DecodedRecords result{Batch::allocate(fields_, records.size(), arena)};
    for (uint32_t i = 0; i < records.size(); ++i) {
      Reading reading(result.rows, result.record_of.size(), records[i].size(), arena);
      std::optional<std::string> fault = bare_ ? read_bare(records[i], reading) : read_framed(records[i], reading);
      fault ? result.rejected.push_back({i, std::move(*fault)}) : result.record_of.push_back(i);
    }
    result.rows.size = result.record_of.size();
    flag_lacking(result.rows, arena);
    return result;
  }

 private:
  static constexpr size_t kMaxWriters = 256;

  /// Has either a plan, or the reason why there is none.
  struct Writer {
    std::unique_ptr<Plan> plan;
    std::optional<std::string> fault;
  };

  /// A wrong topic, or an envelope around the rows, must not become rows of NULLs.
  void require_match(const Plan& plan) const {
    if (fields_.empty() || plan.reads_anything()) return;
    throw Error(sqlstate::kUndefinedColumn, "no field has the name of a column");
  }

  void flag_lacking(Batch& rows, Arena& arena) const {
    for (const uint32_t field : defaulted_) {
      const Column flags = Batch::allocate({{.type = TypeId::Bool}}, rows.size, arena).columns.front();
      const uint8_t* const nulls = rows.columns[field].nulls;
      for (size_t row = 0; row < rows.size; ++row) flags.as<bool>()[row] = nulls[row] == Reading::kLacking;
      rows.columns.push_back(flags);
    }
    for (const Column& column : std::span(rows.columns).first(fields_.size())) {
      std::replace(column.nulls, column.nulls + rows.size, Reading::kLacking, uint8_t{1});
    }
  }

  std::optional<std::string> read_bare(std::string_view record, Reading& reading) {
    std::optional<std::string> fault = fault_of([&] { bare_->read(Input(record), reading); });
    if (fault && !fault_of_frame(record) && record[1] == 0) {
      *fault += " (if the record starts with a schema id, give option \"registry\" in place of a schema)";
    }
    return fault;
  }

  std::optional<std::string> read_framed(std::string_view record, Reading& reading) {
    if (std::optional<std::string> fault = fault_of_frame(record)) return fault;
    const auto id = read_big_endian<uint32_t>(record.data() + 1);
    const Writer* writer = find_writer(id);
    if (writer == nullptr) return fmt::format("the registry has no schema {}", id);
    std::optional<std::string> fault = writer->fault;
    if (!fault) {
      fault = fault_of([&] {
        writer->plan->read(Input(record.substr(kFrameSize)), reading);
        require_match(*writer->plan);
      });
    }
    if (fault) fault = fmt::format("{} schema {}: {}", dialect_.name, id, *fault);
    return fault;
  }

  const Writer* find_writer(uint32_t id) {
    if (const auto known = writers_.find(id); known != writers_.end()) return &known->second;
    const std::optional<RegisteredSchema> schema = registry_->find(id);
    if (!schema) return nullptr;
    Writer writer;
    if (schema->type == dialect_.registry_type) {
      writer.fault = fault_of([&] { writer.plan = dialect_.make_plan(*schema, std::nullopt, target_); });
    } else {
      writer.fault = fmt::format("the registry says that its type is {}", schema->type);
    }
    if (writers_.size() >= kMaxWriters) writers_.clear();
    return &(writers_[id] = std::move(writer));
  }

  const Dialect& dialect_;
  std::shared_ptr<SchemaRegistry> registry_;
  Schema fields_;
  std::vector<uint32_t> defaulted_;
  Target target_;
  std::unique_ptr<Plan> bare_;
  std::map<uint32_t, Writer> writers_;
};

bool is_for_keys(const RecordSpec& spec) { return spec.subject.ends_with("-key"); }

bool is_name_character(unsigned char c) { return std::isalnum(c) != 0 || c == '_'; }

bool starts_well(const std::string& name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
}

}  // namespace

std::unique_ptr<RecordDecoder> open_decoder(const Dialect& dialect, const RecordSpec& spec, ConnectorOptions& options,
                                            ByteSpelling bytes) {
  const std::string prefix = is_for_keys(spec) ? "key_" : "";  // The caller has taken it off the options' names.
  const std::string schema_option = prefix + "schema";
  std::optional<std::string> schema = options.take("schema");
  const std::optional<std::string> message = dialect.has_messages ? options.take("message") : std::nullopt;
  auto decoder = std::make_unique<Decoder>(dialect, spec, take_time_units(spec.fields, options), bytes);
  if (schema.has_value() == (spec.registry != nullptr)) {
    throw Error(sqlstate::kInvalidParameterValue,
                fmt::format(R"({} needs either option "registry" or option "{}")", dialect.name, schema_option))
        .with_hint("The first is for records that start with a schema id, and the second for those that do not.");
  }
  if (!schema) {
    if (message) throw bad_option(prefix + "message", "is not needed with a registry: each record names its message");
    return decoder;
  }
  try {
    decoder->use_schema(std::move(*schema), message.value_or(""));
  } catch (Error& error) {
    const std::string field = error.context.empty() ? "" : fmt::format(", field \"{}\"", error.context);
    error.message = fmt::format("option \"{}\"{}: {}", schema_option, field, error.message);
    error.context.clear();
    throw;
  }
  return decoder;
}

std::string register_schema(const Dialect& dialect, const RecordSpec& spec, std::string text) {
  if (!spec.registry) {
    throw unsupported(fmt::format("writing {} without a schema registry", dialect.name), "Give option \"registry\".");
  }
  std::string frame(1, kMagicByte);
  append_big_endian(frame, spec.registry->add(spec.subject, {std::string(dialect.registry_type), std::move(text)}));
  return frame;
}

std::string namespace_for(const Dialect& dialect, const RecordSpec& spec) {
  for (const Field& field : spec.fields) {
    if (starts_well(field.name) && std::ranges::all_of(field.name, is_name_character)) continue;
    throw Error(sqlstate::kInvalidName, fmt::format("\"{}\" cannot be a field's name in {}", field.name, dialect.name))
        .with_hint("Rename the column in a view. A name has ASCII letters, digits and _, and starts with no digit.");
  }
  std::string name = starts_well(spec.name) ? spec.name : "_" + spec.name;
  std::ranges::replace_if(name, std::not_fn(is_name_character), '_');
  return "freshet." + name;
}

std::string_view record_name(const RecordSpec& spec) { return is_for_keys(spec) ? "Key" : "Value"; }

Error null_in(const Field& field) {
  return {sqlstate::kNullValueNotAllowed, fmt::format("column \"{}\" is NULL, which its schema forbids", field.name)};
}

}  // namespace freshet::typed
