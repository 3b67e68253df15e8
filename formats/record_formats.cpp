// The table of formats. A new one is a folder and a line here.

#include <fmt/format.h>

#include "formats/avro/avro_format.h"
#include "formats/csv/csv_format.h"
#include "formats/json/json_format.h"
#include "formats/messages.h"
#include "formats/protobuf/protobuf_format.h"
#include "formats/raw/raw_format.h"

namespace freshet {
namespace {

constexpr RecordFormat kFormats[] = {
    {"json", open_json_decoder, open_json_encoder},
    {"csv", open_csv_decoder, open_csv_encoder},
    {"raw", open_raw_decoder, open_raw_encoder},
    {"avro", open_avro_decoder, open_avro_encoder},
    {"protobuf", open_protobuf_decoder, open_protobuf_encoder},
};

}  // namespace

const RecordFormat& record_format(std::string_view name) {
  std::vector<std::string_view> names;
  for (const RecordFormat& format : kFormats) {
    if (format.name == name) return format;
    names.push_back(format.name);
  }
  throw Error(sqlstate::kInvalidParameterValue, fmt::format("format \"{}\" is not known", name))
      .with_hint(fmt::format("The formats are '{}', and in messages 'debezium-json' and 'debezium-avro'.",
                             fmt::join(names, "', '")));
}

}  // namespace freshet
