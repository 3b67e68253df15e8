#include "connectors/kafka/partitioner.h"

#include <librdkafka/rdkafka.h>

#include "functions/text_form.h"

namespace freshet::kafka {

int32_t partition_of(std::string_view key, int32_t partitions) {
  return rd_kafka_msg_partitioner_murmur2(nullptr, key.data(), key.size(), partitions, nullptr, nullptr);
}

void append_routing_bytes(std::string& out, const Batch& routing, size_t row) {
  for (const Column& column : routing.columns) {
    if (&column != routing.columns.data()) out += '\0';
    const void* datum = column.at(row);
    if (datum == nullptr) {
      out += '\xff';
    } else if (column.type.id == TypeId::Bytea) {
      out += static_cast<const String*>(datum)->view();
    } else {
      append_text(out, column.type, datum);
    }
  }
}

}  // namespace freshet::kafka
