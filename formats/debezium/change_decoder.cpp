#include "formats/debezium/change_decoder.h"

#include <fmt/core.h>

#include "common/utf8.h"
#include "formats/change_list.h"
#include "formats/debezium/carried_column.h"
#include "formats/message_keys.h"
#include "functions/calendar.h"

namespace freshet {
namespace {

Error bad_event(std::string message) { return {sqlstate::kDataException, std::move(message)}; }

/// An envelope is decoded into the columns of `after`, the key's of `before`, `op` and `source.ts_ms`. The rest of
/// `before` is often made up.
class ChangeDecoder final : public MessageDecoder {
 public:
  ChangeDecoder(const MessageSpec& spec, RecordSpec row, const RecordFormat& format, ConnectorOptions& options)
      : spec_(spec), before_(spec.fields.size()), op_(before_ + spec.key.size()), time_(op_ + 1) {
    for (const Field& field : spec.fields) carried_.emplace_back(field.type);
    KeyOpener keys(spec, format, options);
    envelopes_ = format.open_decoder(envelope_spec(std::move(row)), options);
    keys_ = keys.open_decoder(options);
  }

  DecodedMessages decode(std::span<const Message> messages, Arena& arena) override {
    std::vector<std::optional<std::string_view>> records;
    for (const Message& message : messages) records.push_back(message.value);
    const DecodedSubset envelopes(*envelopes_, records, arena);
    for (size_t i = 0; i < messages.size(); ++i) {
      records[i] = needs_key(envelopes, i) ? messages[i].key : std::nullopt;
    }
    Reading reading{envelopes.rows(), DecodedSubset(*keys_, records, arena),
                    ChangeList(spec_, 2 * messages.size(), arena), arena};
    for (uint32_t i = 0; i < messages.size(); ++i) {
      if (const std::string* reason = envelopes.reason(i)) {
        reading.changes.reject(i, *reason);
      } else if (messages[i].value) {
        read_event(reading, envelopes, i);
      } else if (i == 0 || messages[i - 1].key != messages[i].key || op_of(envelopes, i - 1) != "d") {
        // Compaction may have taken the delete and left its tombstone. One whose key is not the table's says nothing.
        if (reading.changes.take_key(add(reading, i, RowAction::Remove), reading.keys, i)) reading.changes.withdraw(i);
      }
    }
    DecodedMessages decoded = std::move(reading.changes).finish();
    IncomingRows& incoming = decoded.incoming;
    for (const uint32_t message : decoded.message_of) incoming.times.push_back(time_of(envelopes, message));
    if (!reading.unchanged.empty()) reading.unchanged.resize(incoming.rows.size * spec_.fields.size());
    incoming.unchanged = std::move(reading.unchanged);
    return decoded;
  }

 private:
  struct Reading {
    const Batch& envelopes;
    DecodedSubset keys;
    ChangeList changes;
    Arena& arena;
    std::vector<bool> unchanged;
  };

  RecordSpec envelope_spec(RecordSpec row) const {
    RecordSpec envelope = row;
    envelope.fields.clear();
    envelope.paths.clear();
    const auto add_column = [&](const char* image, size_t column) {
      envelope.fields.push_back({row.fields[column].name, carried_[column].carrier()});
      envelope.paths.push_back(row.paths.empty() ? std::vector{row.fields[column].name} : row.paths[column]);
      envelope.paths.back().insert(envelope.paths.back().begin(), image);
    };
    for (size_t column = 0; column < row.fields.size(); ++column) add_column("after", column);
    for (const uint32_t column : spec_.key) add_column("before", column);
    envelope.fields.insert(envelope.fields.end(), {{"op", TypeId::Text}, {"source.ts_ms", TypeId::Int64}});
    envelope.paths.push_back({"op"});
    envelope.paths.push_back({"source", "ts_ms"});
    return envelope;
  }

  /// The datum in a message's one envelope, or a null pointer.
  template <class T>
  static const T* datum_of(const DecodedSubset& envelopes, size_t message, size_t column) {
    if (envelopes.row_count(message) != 1) return nullptr;
    return static_cast<const T*>(envelopes.rows().columns[column].at(envelopes.first_row(message)));
  }

  std::string_view op_of(const DecodedSubset& envelopes, size_t message) const {
    const auto* op = datum_of<String>(envelopes, message, op_);
    return op != nullptr ? op->view() : "";
  }

  int64_t time_of(const DecodedSubset& envelopes, size_t message) const {
    const auto* millis = datum_of<int64_t>(envelopes, message, time_);
    return millis != nullptr && functions::Timestamp::in_range(Int128{*millis} * 1000) ? *millis * 1000
                                                                                       : kTimeMinusInfinity;
  }

  bool needs_key(const DecodedSubset& envelopes, size_t message) const {
    const bool deletes = op_of(envelopes, message) == "d";
    for (size_t i = 0; i < spec_.key.size(); ++i) {
      const size_t column = deletes ? before_ + i : spec_.key[i];
      if (datum_of<void>(envelopes, message, column) == nullptr || is_placeholder(envelopes, message, column, i))
        return true;
    }
    return false;
  }

  bool is_placeholder(const DecodedSubset& envelopes, size_t message, size_t column, size_t key_part) const {
    return carried_[spec_.key[key_part]].is_placeholder(envelopes.rows().columns[column], envelopes.first_row(message));
  }

  void read_event(Reading& reading, const DecodedSubset& envelopes, uint32_t message) const {
    const std::string_view op = op_of(envelopes, message);
    const size_t envelope = envelopes.first_row(message);
    try {
      if (op == "d") {
        require_key(reading, remove_before(reading, envelope, message), message);
      } else if (op == "t") {
        add(reading, message, RowAction::Clear);
      } else if (op == "c" || op == "r" || op == "u") {
        if (op == "u" && changes_key(reading.envelopes, envelope)) remove_before(reading, envelope, message);
        require_key(reading, put_after(reading, envelope, message), message);
      } else if (op.empty()) {
        throw bad_event("the message is not one of Debezium's change events: it has no op")
            .with_hint("Rows without the envelope are read with a plain format, such as 'json'.");
      } else {
        throw bad_event(fmt::format("the op \"{}\" is none of c, r, u, d and t", first_characters(op, 20)));
      }
    } catch (const Error& error) {
      reading.changes.reject(message,
                             reason_of(error, error.subject.column.empty() ? "" : "column " + error.subject.column));
    }
  }

  size_t add(Reading& reading, uint32_t message, RowAction action) const {
    const size_t row = reading.changes.add(message, action);
    // A rejected message may have left marks here.
    reading.unchanged.resize(std::min(reading.unchanged.size(), row * spec_.fields.size()));
    return row;
  }

  /// False too if `before` is null, as it is unless the table upstream logs old rows.
  bool changes_key(const Batch& envelopes, size_t envelope) const {
    bool differs = false;
    for (size_t i = 0; i < spec_.key.size(); ++i) {
      const Value old_part = envelopes.value(envelope, before_ + i);
      if (old_part.is_null()) return false;
      differs |= old_part != envelopes.value(envelope, spec_.key[i]);
    }
    return differs;
  }

  size_t remove_before(Reading& reading, size_t envelope, uint32_t message) const {
    const size_t row = add(reading, message, RowAction::Remove);
    for (size_t i = 0; i < spec_.key.size(); ++i) deliver(reading, envelope, before_ + i, row, spec_.key[i]);
    return row;
  }

  size_t put_after(Reading& reading, size_t envelope, uint32_t message) const {
    const size_t columns = spec_.fields.size();
    if (std::ranges::all_of(std::span(reading.envelopes.columns).first(columns),
                            [&](const Column& column) { return column.nulls[envelope] != 0; })) {
      throw bad_event("the event's after is null, or has no field that a column reads");
    }
    const size_t row = add(reading, message, RowAction::Put);
    for (size_t column = 0; column < columns; ++column) {
      if (deliver(reading, envelope, column, row, column) || std::ranges::count(spec_.key, column) > 0) continue;
      reading.unchanged.resize((row + 1) * columns);
      reading.unchanged[row * columns + column] = true;
    }
    return row;
  }

  /// False for the placeholder, which leaves a NULL.
  bool deliver(Reading& reading, size_t envelope, size_t from, size_t row, size_t column) const {
    const Column& carried = reading.envelopes.columns[from];
    if (carried_[column].is_placeholder(carried, envelope)) return false;
    try {
      carried_[column].deliver(carried, envelope, reading.changes.column(column), row, reading.arena);
    } catch (Error& error) {
      error.subject.column = spec_.fields[column].name;
      throw;
    }
    return true;
  }

  static void require_key(Reading& reading, size_t row, uint32_t message) {
    if (auto problem = reading.changes.take_key(row, reading.keys, message)) throw bad_event(std::move(*problem));
  }

  MessageSpec spec_;
  size_t before_;
  size_t op_;
  size_t time_;
  std::vector<CarriedColumn> carried_;
  std::unique_ptr<RecordDecoder> envelopes_;
  std::unique_ptr<RecordDecoder> keys_;
};

}  // namespace

std::unique_ptr<MessageDecoder> open_change_decoder(const MessageSpec& spec, RecordSpec row, const RecordFormat& format,
                                                    ConnectorOptions& options) {
  return std::make_unique<ChangeDecoder>(spec, std::move(row), format, options);
}

}  // namespace freshet
