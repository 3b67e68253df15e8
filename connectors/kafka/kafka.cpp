#include "connectors/kafka/kafka.h"

#include "connectors/kafka/follower.h"
#include "connectors/kafka/rereader.h"
#include "connectors/kafka/start_point.h"
#include "connectors/kafka/transactional_sink.h"

namespace freshet {
namespace kafka {
namespace {

/// Serves either polls or recovery, and connects only once it knows which.
class KafkaSource final : public Source {
 public:
  KafkaSource(const SourceTarget& target, std::stop_token stop)
      : setup_(set_up_source(target, /*probe=*/false, stop)),
        position_(from_bytes<Position>(target.position)),
        stop_(std::move(stop)) {}

  SourcePoll poll(int64_t /*now*/, Arena& arena) override {
    if (!follower_) {
      follower_.emplace(setup_, position_, position_.partitions.size(), stop_);
    } else if (const std::optional<size_t> sharers = follower_->better_sharers()) {
      position_ = follower_->position();
      follower_.emplace(setup_, position_, *sharers, stop_);
    }
    return follower_->poll(arena);
  }

  void confirm() override { follower_->confirm(); }

  std::vector<SourceChunk> reread(std::string_view recipe, Arena& arena) override {
    if (!rereader_) rereader_.emplace(setup_, position_.partitions.size(), stop_);
    return rereader_->reread(from_bytes<Recipe>(recipe), arena);
  }

 private:
  SourceSetup setup_;
  Position position_;
  std::stop_token stop_;
  std::optional<Follower> follower_;
  std::optional<Rereader> rereader_;
};

class KafkaConnector final : public Connector {
 public:
  std::string create_source(const SourceTarget& target, std::stop_token stop) const override {
    const SourceSetup setup = set_up_source(target, /*probe=*/true, stop);
    const StartPoint start = parse_start_point(setup.start);
    const Client client(RD_KAFKA_CONSUMER, setup.settings, {});
    client.refuse_ignored_properties();
    return to_bytes(first_position(client, start, stop));
  }

  std::unique_ptr<Source> open_source(std::span<const SourceTarget> targets, std::span<const SourceTarget> /*resting*/,
                                      std::stop_token stop) const override {
    return std::make_unique<KafkaSource>(targets.front(), std::move(stop));
  }

  std::optional<std::string> alter_source(const Relation& /*before*/, const SourceTarget& target,
                                          std::stop_token stop) const override {
    const SourceSetup setup = set_up_source(target, /*probe=*/true, stop);
    const Client client(RD_KAFKA_CONSUMER, setup.settings, {});
    client.refuse_ignored_properties();
    from_bytes<Position>(target.position).check_within(client, find_bounds(client, stop));
    return std::nullopt;
  }

  std::string_view why_fixed(const Relation& relation, std::string_view option) const override {
    if (relation.sink) {
      if (option == "brokers" || option.starts_with("kafka.") || option.starts_with("registry")) return {};
      return "Later messages must overwrite earlier ones, so only brokers, \"kafka.PROPERTY\" and the registry's "
             "options can change. Create another sink.";
    }
    if (option == "start") return "Move the source with RESET TO.";
    return option == "topic" ? "Offsets belong to their topic. Create another stream or table." : "";
  }

  std::string find_position(const SourceTarget& target, std::string_view point, std::stop_token stop) const override {
    const StartPoint start = parse_start_point(point);
    ConnectorOptions options = options_of(*target.relation);
    const Client client(RD_KAFKA_CONSUMER, take_settings(options), {});
    return to_bytes(moved_position(client, from_bytes<Position>(target.position), start, stop));
  }

  void create_sink(const SinkSpec& spec, std::stop_token stop) const override {
    TransactionalSink(spec, /*probe=*/true, std::move(stop)).recover();
  }

  std::unique_ptr<Sink> open_sink(const SinkSpec& spec, std::stop_token stop) const override {
    return std::make_unique<TransactionalSink>(spec, /*probe=*/false, std::move(stop));
  }
};

}  // namespace
}  // namespace kafka

const Connector& kafka_connector() {
  static const kafka::KafkaConnector kConnector;
  return kConnector;
}

}  // namespace freshet
