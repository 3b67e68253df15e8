#include "engine/statements/copy.h"

#include <fmt/core.h>

#include "engine/statements/row_writer.h"
#include "formats/binary_copy.h"
#include "formats/copy_decoder.h"

namespace freshet {
namespace {

/// Decodes blocks on the pool, a few at a time, and takes their results in the order of the data.
template <class Decoder>
class CopyLoader {
 public:
  CopyLoader(Execution& execution, const planned::CopyFrom& copy, Decoder decoder)
      : execution_(execution),
        target_(*copy.target),
        decoder_(std::move(decoder)),
        completer_(execution.engine.compiler, target_, copy.fields, copy.completion),
        writer_(execution, copy.target),
        slots_(2 * execution.engine.pool.size() + 2) {}

  ~CopyLoader() {
    for (Slot& slot : slots_) {
      if (slot.done.valid()) slot.done.wait();
    }
  }

  void add(CopyBlock block) {
    Slot& slot = slots_[next_slot_++ % slots_.size()];
    collect(slot);
    slot.block = std::move(block);
    const auto task = std::make_shared<std::packaged_task<void()>>([this, &slot] { decode(slot); });
    slot.done = task->get_future();
    execution_.engine.pool.post([task] { (*task)(); });
  }

  uint64_t finish() {
    for (size_t i = 0; i < slots_.size(); ++i) collect(slots_[next_slot_++ % slots_.size()]);
    writer_.finish();
    return rows_;
  }

 private:
  struct Slot {
    CopyBlock block;
    Arena arena;
    DecodedBlock decoded;
    Piece staged;
    std::future<void> done;
  };

  void decode(Slot& slot) {
    slot.arena.reset();
    slot.decoded = decoder_.decode(slot.block, slot.arena);
    Batch& rows = slot.decoded.rows;
    if (slot.decoded.failure || rows.size == 0) return;
    if (auto refused = completer_.complete(rows, execution_.query.now, slot.arena)) {
      slot.decoded.failure = failure_of(slot, std::move(*refused));
    } else if (target_.kind == RelationKind::Stream) {
      slot.staged = writer_.stager().stage(rows);
    }
  }

  void collect(Slot& slot) {
    if (!slot.done.valid()) return;
    slot.done.get();
    DecodedBlock& decoded = slot.decoded;
    if (!decoded.failure && decoded.rows.size > 0) {
      if (target_.kind == RelationKind::Stream) {
        writer_.add(std::move(slot.staged));
      } else if (auto refused = writer_.insert(decoded.rows)) {
        decoded.failure = failure_of(slot, std::move(*refused));
      }
    }
    if (auto& failure = decoded.failure) {
      throw std::move(failure->error)
          .with_context(fmt::format("COPY {}, line {}{}", target_.name, lines_ + failure->line, failure->detail));
    }
    lines_ += decoded.lines;
    rows_ += decoded.rows.size;
  }

  CopyFailure failure_of(const Slot& slot, RowError refused) const {
    return {std::move(refused.error), decoder_.line_of_row(slot.block, refused.row)};
  }

  Execution& execution_;
  const Relation& target_;
  Decoder decoder_;
  RowCompleter completer_;
  RowWriter writer_;
  std::vector<Slot> slots_;
  size_t next_slot_ = 0;
  uint64_t lines_ = 0;
  uint64_t rows_ = 0;
};

Format wire_format(const CopyFormat& format) {
  return format.kind == CopyFormat::Kind::Binary ? Format::Binary : Format::Text;
}

uint64_t load(Execution& execution, const planned::CopyFrom& copy, auto splitter, auto decoder) {
  CopyLoader loader(execution, copy, std::move(decoder));
  execution.client.begin_copy_in(copy.fields.size(), wire_format(copy.format));
  while (const auto bytes = execution.client.read_copy_data()) {
    execution.check_cancelled();
    if (auto block = splitter.feed(*bytes)) loader.add(std::move(*block));
  }
  if (auto block = splitter.finish()) loader.add(std::move(*block));
  return loader.finish();
}

}  // namespace

uint64_t run_copy_from(Execution& execution, const planned::CopyFrom& copy) {
  const std::string& relation = copy.target->name;
  if (copy.format.kind == CopyFormat::Kind::Binary) {
    return load(execution, copy, BinaryCopySplitter(copy.fields.size()), BinaryCopyDecoder(relation, copy.fields));
  }
  return load(execution, copy, CopySplitter(copy.format),
              CopyDecoder(relation, copy.fields, copy.format, execution.client.time_zone));
}

CopyOut::CopyOut(Client& client, const CopyFormat& format, const Schema& fields)
    : client_(client), encoder_(format, client.time_zone) {
  client_.begin_copy_out(fields.size(), wire_format(format));
  if (format.header != CopyFormat::Header::None) encoder_.append_header(record_, fields);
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
