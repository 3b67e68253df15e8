#include "engine/statements/copy.h"

#include "engine/statements/copy_loader.h"
#include "formats/binary_copy.h"
#include "formats/csv/named_decoder.h"
#include "formats/json/json_copy.h"

namespace freshet {
namespace {

/// Decodes blocks on the pool, a few at a time, and takes their results in the order of the data.
template <class Decoder, class Block>
class CopyPipeline {
 public:
  CopyPipeline(Execution& execution, const planned::CopyFrom& copy, Decoder decoder)
      : execution_(execution),
        decoder_(std::move(decoder)),
        loader_(execution, copy),
        slots_(2 * execution.engine.pool.size() + 2) {}

  ~CopyPipeline() {
    for (Slot& slot : slots_) {
      if (slot.done.valid()) slot.done.wait();
    }
  }

  void add(Block block) {
    if constexpr (std::is_same_v<Decoder, NamedCopyDecoder>) {
      if (block.first) decoder_.read_header(block.bytes);
    }
    Slot& slot = slots_[next_slot_++ % slots_.size()];
    collect(slot);
    slot.block = std::move(block);
    slot.line_of_row = [this, &slot](size_t row) { return decoder_.line_of_row(slot.block, row); };
    const auto task = std::make_shared<std::packaged_task<void()>>([this, &slot] {
      slot.arena.reset();
      slot.decoded = decoder_.decode(slot.block, slot.arena);
      loader_.prepare(slot);
    });
    slot.done = task->get_future();
    execution_.engine.pool.post([task] { (*task)(); });
  }

  uint64_t finish() {
    for (size_t i = 0; i < slots_.size(); ++i) collect(slots_[next_slot_++ % slots_.size()]);
    return loader_.finish();
  }

 private:
  struct Slot : CopyLoader::Load {
    Block block;
    std::future<void> done;
  };

  void collect(Slot& slot) {
    if (!slot.done.valid()) return;
    slot.done.get();
    loader_.write(slot);
  }

  Execution& execution_;
  Decoder decoder_;
  CopyLoader loader_;
  std::vector<Slot> slots_;
  size_t next_slot_ = 0;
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
    if (auto block = splitter.feed(*bytes)) pipeline.add(std::move(*block));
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
