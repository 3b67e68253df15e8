#pragma once

#include <librdkafka/rdkafka.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "connectors/kafka/settings.h"

namespace freshet::kafka {

using Code = rd_kafka_resp_err_t;
inline constexpr Code kSuccess = RD_KAFKA_RESP_ERR_NO_ERROR;

using Instant = std::chrono::steady_clock::time_point;
inline Instant steady_now() { return std::chrono::steady_clock::now(); }

template <auto destroy>
struct Destroyer {
  void operator()(auto* object) const { destroy(object); }
};

/// An object of librdkafka's, and the function that frees it.
template <class T, auto destroy>
using Owned = std::unique_ptr<T, Destroyer<destroy>>;

using OffsetList = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;

/// A handle of librdkafka's, for one topic. Safe on any thread.
class Client {
 public:
  /// The user's properties override `defaults`. Throws if one is wrong. It does not wait for a broker.
  Client(rd_kafka_type_t type, const Settings& settings, const std::vector<Option>& defaults);

  /// Waits a second at most, and leaves the rest to the background.
  ~Client();

  rd_kafka_t* handle() const { return handle_; }
  rd_kafka_topic_t* topic() const { return topic_.get(); }
  const std::string& topic_name() const { return settings_.topic; }

  /// The offset at index i is that of partition i.
  OffsetList list_of(std::span<const int64_t> offsets) const;

  /// Repeats `attempt`, which is told how many milliseconds it may wait, until that succeeds. Throws failure() when
  /// `patience` is over, and sooner if no broker takes a connection or `stop` is requested.
  void persist(std::string_view task, const std::stop_token& stop, const std::function<Code(int)>& attempt,
               std::chrono::seconds patience = std::chrono::seconds(10)) const;

  /// "could not TASK topic T", with what librdkafka last complained of, or else the text of the code.
  Error failure(std::string_view task, Code code) const;

  /// Why the first record that could not be produced was not.
  Code delivery_error() const;

  /// Throws if a source was given a property of producers, or a sink one of consumers.
  void refuse_ignored_properties() const;

 private:
  struct Notes;

  bool has_no_broker() const;

  Settings settings_;
  std::shared_ptr<Notes> notes_;
  rd_kafka_t* handle_ = nullptr;
  Owned<rd_kafka_topic_t, rd_kafka_topic_destroy> topic_;
};

}  // namespace freshet::kafka
