#include "connectors/kafka/client.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>
#include <syslog.h>

#include <algorithm>
#include <future>
#include <mutex>
#include <thread>

namespace freshet::kafka {
namespace {

using namespace std::chrono_literals;

// No call of librdkafka's can be interrupted, so each is kept short, unless the broker seems to need longer.
constexpr auto kFirstAttempt = 500ms;
constexpr auto kLongestAttempt = 2000ms;
constexpr auto kAttemptGap = 50ms;

/// A name may have several addresses, and all brokers are said to be down once the first has refused.
constexpr auto kDownGrace = 1500ms;
constexpr auto kCloseWait = 1s;
constexpr int kFirstVersionWithRightScram = 0x020601ff;

const Option kCommonDefaults[] = {
    {"client.id", "freshet"},
    {"log.thread.name", "false"},
    {"allow.auto.create.topics", "false"},
    {"reconnect.backoff.max.ms", "1000"},
    {"socket.keepalive.enable", "true"},
    {"socket.nagle.disable", "true"},
    {"sasl.kerberos.min.time.before.relogin", "0"},  // Else it runs kinit through a shell.
};

void set_properties(rd_kafka_conf_t* conf, std::span<const Option> properties) {
  char problem[512] = {};
  for (const auto& [name, value] : properties) {
    if (rd_kafka_conf_set(conf, name.c_str(), value.c_str(), problem, sizeof problem) != RD_KAFKA_CONF_OK) {
      throw bad_option("kafka." + name, fmt::format("is refused by librdkafka: {}", problem));
    }
  }
}

bool uses_scram(const Settings& settings) {
  return std::ranges::any_of(settings.properties, [](const Option& property) {
    return property.name.starts_with("sasl.mechanism") && property.value.starts_with("SCRAM");
  });
}

}  // namespace

/// What librdkafka's callbacks have said. It lives as long as the handle, which may outlive the Client.
struct Client::Notes {
  std::mutex mutex;
  bool closed = false;
  bool verbose = false;
  std::string complaint;              ///< Since the last success.
  std::optional<Instant> down_since;  ///< Likewise.
  std::string ignored_property;
  Code delivery_error = kSuccess;

  static void on_log(const rd_kafka_t* handle, int level, const char* facility, const char* text) {
    Notes& notes = *static_cast<Notes*>(rd_kafka_opaque(handle));
    const std::scoped_lock lock(notes.mutex);
    if (notes.closed) return;  // The program may be on its way out.
    std::string_view line = text;
    if (level <= LOG_ERR) notes.complaint = line.substr(0, line.rfind(" (after "));  // Keep repeats alike.
    if (line.find("will be ignored by this") != std::string_view::npos) notes.ignored_property = line;
    // What matters reaches the log anyway, as the error of a source or sink.
    spdlog::log(notes.verbose ? spdlog::level::info : spdlog::level::debug, "librdkafka {}: {}", facility, line);
  }

  static void on_error(rd_kafka_t* /*handle*/, int code, const char* /*reason*/, void* opaque) {
    Notes& notes = *static_cast<Notes*>(opaque);
    const std::scoped_lock lock(notes.mutex);
    if (code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN && !notes.down_since) notes.down_since = steady_now();
  }

  static void on_delivery(rd_kafka_t* /*handle*/, const rd_kafka_message_t* message, void* opaque) {
    Notes& notes = *static_cast<Notes*>(opaque);
    const std::scoped_lock lock(notes.mutex);
    // One failure has all other records purged, and their reports may come first.
    if (notes.delivery_error == kSuccess || notes.delivery_error == RD_KAFKA_RESP_ERR__PURGE_QUEUE) {
      notes.delivery_error = message->err;
    }
  }
};

Client::Client(rd_kafka_type_t type, const Settings& settings, const std::vector<Option>& defaults)
    : settings_(settings), notes_(std::make_shared<Notes>()) {
  notes_->verbose = std::ranges::count(settings.properties, "debug", &Option::name) > 0;
  Owned<rd_kafka_conf_t, rd_kafka_conf_destroy> conf(rd_kafka_conf_new());
  set_properties(conf.get(), kCommonDefaults);
  set_properties(conf.get(), std::vector<Option>{{"bootstrap.servers", settings.brokers}});
  set_properties(conf.get(), defaults);
  set_properties(conf.get(), settings.properties);
  rd_kafka_conf_set_opaque(conf.get(), notes_.get());
  rd_kafka_conf_set_log_cb(conf.get(), Notes::on_log);
  rd_kafka_conf_set_error_cb(conf.get(), Notes::on_error);
  if (type == RD_KAFKA_PRODUCER) rd_kafka_conf_set_dr_msg_cb(conf.get(), Notes::on_delivery);

  char problem[512] = {};
  Owned<rd_kafka_t, rd_kafka_destroy> handle(rd_kafka_new(type, conf.get(), problem, sizeof problem));
  if (!handle)
    throw Error(sqlstate::kInvalidParameterValue, fmt::format("librdkafka refuses the options: {}", problem));
  std::ignore = conf.release();
  topic_.reset(rd_kafka_topic_new(handle.get(), settings.topic.c_str(), nullptr));
  if (!topic_) throw failure("use", rd_kafka_last_error());
  handle_ = handle.release();
}

// librdkafka waits for name lookups and for offsets that are being committed, however long those take.
Client::~Client() {
  topic_.reset();
  {
    const std::scoped_lock lock(notes_->mutex);
    notes_->closed = true;
  }
  const auto closed = std::make_shared<std::promise<void>>();
  const std::future<void> done = closed->get_future();
  const auto close = [handle = handle_, notes = notes_, closed] {
    rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
    closed->set_value();
  };
  std::thread closer;
  try {
    closer = std::thread(close);
  } catch (const std::system_error&) {
    close();
    return;
  }
  if (done.wait_for(kCloseWait) == std::future_status::ready) {
    closer.join();
  } else {
    closer.detach();
  }
}

OffsetList Client::list_of(std::span<const int64_t> offsets) const {
  OffsetList list(rd_kafka_topic_partition_list_new(static_cast<int>(offsets.size())));
  for (int32_t partition = 0; partition < std::ssize(offsets); ++partition) {
    rd_kafka_topic_partition_list_add(list.get(), topic_name().c_str(), partition)->offset = offsets[partition];
  }
  return list;
}

void Client::persist(std::string_view task, const std::stop_token& stop, const std::function<Code(int)>& attempt,
                     std::chrono::seconds patience) const {
  const Instant start = steady_now();
  for (auto wait = kFirstAttempt;; wait = std::min(wait * 2, kLongestAttempt)) {
    const Instant began = steady_now();
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(start + patience - began);
    const Code code = attempt(static_cast<int>(std::clamp(left, kAttemptGap, wait).count()));
    rd_kafka_poll(handle_, 0);
    if (code == kSuccess) break;
    if (stop.stop_requested()) throw Error(sqlstate::kQueryCanceled, "canceled while waiting for Kafka");
    if (steady_now() - start >= (has_no_broker() ? kDownGrace : patience)) throw failure(task, code);
    std::this_thread::sleep_until(began + kAttemptGap);
  }
  const std::scoped_lock lock(notes_->mutex);
  notes_->complaint.clear();
  notes_->down_since.reset();
}

bool Client::has_no_broker() const {
  const std::scoped_lock lock(notes_->mutex);
  return notes_->down_since && steady_now() - *notes_->down_since >= kDownGrace;
}

Error Client::failure(std::string_view task, Code code) const {
  const std::scoped_lock lock(notes_->mutex);
  const bool is_brokers_answer = code > 0;
  const std::string cause = is_brokers_answer || notes_->complaint.empty() ? rd_kafka_err2str(code) : notes_->complaint;
  Error error(sqlstate::kConnectionFailure,
              fmt::format("could not {} topic \"{}\" at {}: {}", task, topic_name(), settings_.brokers, cause));
  if (uses_scram(settings_) && rd_kafka_version() < kFirstVersionWithRightScram &&
      cause.find("SASL") != std::string::npos) {
    error.hint = fmt::format("Kafka 4 accepts SCRAM only from librdkafka 2.6.1 or later, and this is {}.",
                             rd_kafka_version_str());
  }
  return error;
}

Code Client::delivery_error() const {
  rd_kafka_poll(handle_, 0);
  const std::scoped_lock lock(notes_->mutex);
  return notes_->delivery_error;
}

void Client::refuse_ignored_properties() const {
  const std::scoped_lock lock(notes_->mutex);
  if (notes_->ignored_property.empty()) return;
  throw Error(sqlstate::kInvalidParameterValue, "librdkafka refuses the options: " + notes_->ignored_property);
}

}  // namespace freshet::kafka
