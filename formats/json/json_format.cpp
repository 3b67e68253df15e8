#include "formats/json/json_format.h"

#include "formats/json/json_writer.h"

namespace freshet {
namespace {

class JsonEncoder final : public RecordEncoder {
 public:
  explicit JsonEncoder(const Schema& fields) : writer_(fields) {}

  void encode(std::string& out, const Batch& rows, size_t row) override { writer_.append_row(out, rows, row); }

 private:
  JsonWriter writer_;
};

}  // namespace

std::unique_ptr<RecordEncoder> open_json_encoder(const RecordSpec& spec, ConnectorOptions& /*options*/) {
  return std::make_unique<JsonEncoder>(spec.fields);
}

}  // namespace freshet
