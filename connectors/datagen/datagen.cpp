#include "connectors/datagen/datagen.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "connectors/datagen/generator.h"

namespace freshet {
namespace {

constexpr int64_t kDefaultRate = 100;
constexpr int64_t kMaxRate = 1'000'000'000;
constexpr int64_t kMaxLagMicros = kMicrosPerSecond;
/// Every batch is a commit, so fast streams give fewer and larger ones.
constexpr int64_t kMinWaitMicros = 10'000;
constexpr size_t kBatchBytes = size_t{4} << 20;

class Datagen final : public Source {
 public:
  Datagen(Schema fields, std::vector<datagen::Generator> generators, int64_t rate, uint64_t position, uint64_t end)
      : fields_(std::move(fields)), generators_(std::move(generators)), rate_(rate), position_(position), end_(end) {
    size_t row_bytes = 1;
    for (size_t i = 0; i < fields_.size(); ++i) {
      row_bytes += fields_[i].type.width() + generators_[i].text_bytes;
      end_ = std::min(end_, generators_[i].max_rows);
    }
    batch_rows_ = std::max<size_t>(1, kBatchBytes / row_bytes);
  }

  SourcePoll poll(int64_t now, Arena& arena) override {
    SourcePoll poll;
    if (position_ < end_) poll.chunks.push_back({.incoming = {next_rows(now, arena)}});
    poll.finished = position_ >= end_;
    if (!poll.finished && due(position_) > now) poll.wait_micros = std::max(due(position_) - now, kMinWaitMicros);
    poll.standings = {{std::to_string(position_)}};
    poll.partitions = {{.caught_up = poll.finished || poll.wait_micros > 0}};
    poll.place = fmt::format("row {}", position_);
    return poll;
  }

 private:
  struct Start {
    int64_t time;
    uint64_t row;
  };

  Batch next_rows(int64_t now, Arena& arena) {
    if (!start_ || due(position_) - now > kMicrosPerSecond) {  // The first poll, or the clock was set back.
      start_ = {now, position_};
    } else if (now - due(position_) > kMaxLagMicros) {
      start_ = {now - kMaxLagMicros, position_};
    }

    size_t count = 0;
    const size_t most = std::min<uint64_t>(batch_rows_, end_ - position_);
    times_.clear();
    for (; count < most; ++count) {
      const int64_t time = due(position_ + count);
      if (time > now) break;
      times_.push_back(time);
    }
    Batch rows = Batch::allocate(fields_, count, arena);
    for (size_t i = 0; i < fields_.size(); ++i) generators_[i].fill(rows.columns[i], {position_, times_, arena});
    position_ += count;
    return rows;
  }

  int64_t due(uint64_t row) const {
    const auto rows = static_cast<int64_t>(row - start_->row);
    return start_->time + rows / rate_ * kMicrosPerSecond + rows % rate_ * kMicrosPerSecond / rate_;
  }

  Schema fields_;
  std::vector<datagen::Generator> generators_;
  int64_t rate_;
  uint64_t position_;
  uint64_t end_;
  size_t batch_rows_;
  std::optional<Start> start_;
  std::vector<int64_t> times_;
};

Error unknown_option(const std::string& name, const Relation& stream, const Schema& fields) {
  Error error = bad_option(name, "is not known to the datagen connector")
                    .with_hint(R"(The options are rows_per_second, rows and seed, and for a column "column.min", )"
                               R"("column.max", "column.sequence", "column.values" and "column.length".)");
  const size_t dot = name.rfind('.');
  if (dot == std::string::npos) return error;
  const std::string column = name.substr(0, dot);
  if (std::ranges::count(stream.columns, column, &Field::name) == 0) {
    error.detail = fmt::format(R"(Stream "{}" has no column "{}".)", stream.name, column);
  } else if (std::ranges::count(fields, column, &Field::name) == 0) {
    error.detail = fmt::format("Column \"{}\" is computed from the others.", column);
  }
  return error;
}

/// A position is the number of rows that were given.
std::unique_ptr<Source> open_datagen(const SourceTarget& target, uint64_t position) {
  const Relation& stream = *target.relation;
  const Schema& fields = target.fields;
  ConnectorOptions options = options_of(stream);
  using Limits = std::numeric_limits<int64_t>;
  const int64_t rate = options.take_integer("rows_per_second", 1, kMaxRate).value_or(kDefaultRate);
  const int64_t rows = options.take_integer("rows", 0, Limits::max()).value_or(Limits::max());
  const int64_t seed = options.take_integer("seed", Limits::min(), Limits::max()).value_or(0);

  std::vector<datagen::Generator> generators;
  for (const Field& field : fields) {
    const bool is_event_time = stream.event_time && stream.columns[stream.event_time->column].name == field.name;
    generators.push_back(datagen::configure_column(field, is_event_time, seed, options));
  }
  if (const std::optional<std::string> name = options.left_over()) throw unknown_option(*name, stream, fields);
  return std::make_unique<Datagen>(fields, std::move(generators), rate, position, rows);
}

class DatagenConnector final : public Connector {
 public:
  std::string create_source(const SourceTarget& target, std::stop_token /*stop*/) const override {
    if (target.relation->kind != RelationKind::Stream) {
      throw unsupported("feeding a table with connector \"datagen\"", "Feed a stream, and make a view of it.");
    }
    if (!std::ranges::all_of(target.metadata, &std::string::empty)) {
      throw unsupported("a METADATA column with connector \"datagen\"", "Declare an ordinary column.");
    }
    open_datagen(target, 0);
    return "0";
  }

  std::string_view why_fixed(const Relation& /*relation*/, std::string_view /*option*/) const override { return {}; }

  std::unique_ptr<Source> open_source(std::span<const SourceTarget> targets, std::span<const SourceTarget> /*resting*/,
                                      std::stop_token /*stop*/) const override {
    return open_datagen(targets.front(), std::stoull(targets.front().position));
  }
};

}  // namespace

const Connector& datagen_connector() {
  static const DatagenConnector kConnector;
  return kConnector;
}

}  // namespace freshet
