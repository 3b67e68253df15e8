#include "engine/statements/copy.h"

#include <list>

#include "engine/statements/copy_loader.h"
#include "executor/relay.h"
#include "formats/binary_copy.h"
#include "formats/csv/named_decoder.h"
#include "formats/json/json_copy.h"

namespace freshet {
namespace {

/// Decodes blocks, a few at a time, and takes their results in the order of the data.
template <class Decoder, class Block>
class CopyPipeline {
 public:
  CopyPipeline(Execution& execution, const planned::CopyFrom& copy, Decoder decoder)
      : decoder_(std::make_shared<Decoder>(std::move(decoder))),
        loader_(execution, copy),
        relay_(execution.engine.pool) {}

  void add(Block block) {
    if constexpr (std::is_same_v<Decoder, NamedCopyDecoder>) {
      if (block.first) decoder_->read_header(block.bytes);
    }
    while (relay_.is_full() || relay_.has_result()) collect();
    // The slot that was used last, since its arena is still in the cache.
    if (spare_.empty()) spare_.emplace_front();
    busy_.splice(busy_.end(), spare_, spare_.begin());
    Slot& slot = busy_.back();
    slot.block = std::make_shared<const Block>(std::move(block));
    if constexpr (std::is_same_v<Decoder, CopyDecoder>) {
      slot.decode_again = [decoder = decoder_, kept = slot.block](Arena& arena) {
        return decoder->decode(*kept, arena).rows;
      };
      slot.kept_bytes = slot.block->bytes.capacity();
    }
    slot.line_of_row = [this, &slot](size_t row) { return decoder_->line_of_row(*slot.block, row); };
    relay_.add([this, &slot] {
      slot.arena.reset();
      slot.decoded = decoder_->decode(*slot.block, slot.arena);
      loader_.prepare(slot);
    });
  }

  uint64_t finish() {
    while (!busy_.empty()) collect();
    return loader_.finish();
  }

 private:
  struct Slot : CopyLoader::Load {
    std::shared_ptr<const Block> block;
  };

  void collect() {
    relay_.finish_oldest();
    loader_.write(busy_.front());
    busy_.front().block = nullptr;
    busy_.front().decode_again = nullptr;
    spare_.splice(spare_.begin(), busy_, busy_.begin());
  }

  std::shared_ptr<Decoder> decoder_;
  CopyLoader loader_;
  std::list<Slot> busy_;
  std::list<Slot> spare_;
  Relay relay_;  // Last, since its jobs use the others.
};

Format wire_format(const CopyFormat& format) {
  return format.kind == CopyFormat::Kind::Binary ? Format::Binary : Format::Text;
}

uint64_t load(Execution& execution, const planned::CopyFrom& copy, EndMarker marker, auto splitter, auto decoder) {
  using Block = decltype(splitter.finish())::value_type;
  CopyPipeline<decltype(decoder), Block> pipeline(execution, copy, std::move(decoder));
  execution.client.begin_copy_in(copy.fields.size(), wire_format(copy.format));
  while (const auto bytes = execution.client.read_copy_data()) {
    execution.check_cancelled();
    for (size_t fed = 0; fed < bytes->size(); fed += CopySplitter::kBestFedBytes) {
      if (auto block = splitter.feed(bytes->substr(fed, CopySplitter::kBestFedBytes))) pipeline.add(std::move(*block));
    }
  }
  if (auto block = splitter.finish()) pipeline.add(std::move(*block));
  if constexpr (!std::is_same_v<decltype(splitter), BinaryCopySplitter>) {
    if (marker == EndMarker::Refused && splitter.met_end_marker()) {
      throw Error(sqlstate::kBadCopyFileFormat, R"(a line is just "\.", which would end the data)")
          .with_hint("Remove it, or in CSV put it in quotes.");
    }
  }
  return pipeline.finish();
}

}  // namespace

uint64_t run_copy_from(Execution& execution, const planned::CopyFrom& copy, EndMarker marker) {
  const std::string& relation = copy.target->name;
  if (copy.format.kind == CopyFormat::Kind::Binary) {
    return load(execution, copy, marker, BinaryCopySplitter(copy.fields.size()),
                BinaryCopyDecoder(relation, copy.fields));
  }
  const std::string& zone = execution.client.time_zone;
  if (copy.format.kind == CopyFormat::Kind::Json) {
    return load(execution, copy, marker, JsonCopySplitter(), JsonCopyDecoder(copy.fields, copy.format, zone));
  }
  if (copy.format.header == CopyFormat::Header::Names) {
    return load(execution, copy, marker, CopySplitter(copy.format),
                NamedCopyDecoder(relation, copy.fields, copy.format, zone));
  }
  return load(execution, copy, marker, CopySplitter(copy.format),
              CopyDecoder(relation, copy.fields, copy.format, zone));
}

CopyOut::CopyOut(Client& client, const CopyFormat& format, const Schema& fields)
    : client_(client), encoder_(format, client.time_zone) {
  client_.begin_copy_out(fields.size(), wire_format(format));
  encoder_.begin(record_, fields);
  send_record();
}

void CopyOut::write(const Batch& batch) {
  for (size_t row = 0; row < batch.size; ++row) {
    encoder_.append_row(record_, batch, row);
    send_record();
  }
}

void CopyOut::finish() {
  encoder_.append_trailer(record_);
  send_record();
  client_.end_copy_out();
}

void CopyOut::send_record() {
  if (!record_.empty()) client_.write_copy_record(record_);
  record_.clear();
}

}  // namespace freshet
