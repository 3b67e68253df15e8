#include "connectors/kafka/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace freshet::kafka {
namespace {

constexpr size_t kMaxTopicLength = 249;

struct Reserved {
  std::string_view prefix;
  std::string_view reason;
};

constexpr std::string_view kBrokers = "Use the option brokers.";
constexpr std::string_view kOffsets = "Freshet keeps the offsets itself. The option start says where to begin.";
constexpr std::string_view kGuarantee = "Delivery exactly once depends on the value that Freshet gives it.";
constexpr std::string_view kCode = "It would load or run other code in the server.";
constexpr std::string_view kKerberos = "Freshet does not run kinit. Keep a ticket in the server's credential cache.";
constexpr std::string_view kInternal = "It concerns how Freshet uses librdkafka.";

constexpr Reserved kReserved[] = {
    {"bootstrap.servers", kBrokers},
    {"metadata.broker.list", kBrokers},
    {"group.", "A source reports its offsets to the group that the option group names, and joins none."},
    {"allow.auto.create.topics", "Create the topic first."},
    {"partitioner", "Use the option partition_by."},
    {"auto.commit.", kOffsets},
    {"auto.offset.reset", kOffsets},
    {"enable.auto.", kOffsets},
    {"offset.store.", kOffsets},
    {"acks", kGuarantee},
    {"api.version.fallback", kGuarantee},
    {"broker.version.fallback", kGuarantee},
    {"enable.idempotence", kGuarantee},
    {"isolation.level", kGuarantee},
    {"queuing.strategy", kGuarantee},
    {"request.required.acks", kGuarantee},
    {"transactional.id", kGuarantee},
    {"plugin.library.paths", kCode},
    {"ssl.engine.", kCode},
    {"ssl.providers", kCode},
    {"sasl.kerberos.keytab", kKerberos},
    {"sasl.kerberos.kinit.cmd", kKerberos},
    {"sasl.kerberos.min.time.before.relogin", kKerberos},
    {"api.version.request", kInternal},
    {"blacklist", kInternal},
    {"consume.callback.", kInternal},
    {"delivery.report.", kInternal},
    {"enable.partition.eof", kInternal},
    {"enabled_events", kInternal},
    {"internal.", kInternal},
    {"log.queue", kInternal},
    {"log_level", kInternal},
    {"test.", kInternal},
    {"ut_", kInternal},
};

void check_property(const std::string& name) {
  std::string_view bare = name;
  if (bare.starts_with("topic.")) bare.remove_prefix(bare.find('.') + 1);  // As librdkafka does.
  for (const Reserved& reserved : kReserved) {
    if (bare.starts_with(reserved.prefix)) {
      throw unsupported(fmt::format("option \"kafka.{}\"", name), std::string(reserved.reason));
    }
  }
}

bool is_topic_name(std::string_view name) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-'; };
  return name.size() <= kMaxTopicLength && std::ranges::all_of(name, is_allowed);
}

}  // namespace

Settings take_settings(ConnectorOptions& options) {
  Settings settings{options.require("brokers"), options.require("topic"), options.take_prefixed("kafka.")};
  if (!is_topic_name(settings.topic)) {
    throw bad_option("topic", fmt::format("cannot be \"{}\"", settings.topic))
        .with_hint(fmt::format("Name one topic, in up to {} letters, digits, dots, underscores and hyphens.",
                               kMaxTopicLength));
  }
  for (const Option& property : settings.properties) check_property(property.name);
  return settings;
}

}  // namespace freshet::kafka
