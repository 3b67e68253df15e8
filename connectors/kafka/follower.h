#pragma once

#include "connectors/kafka/consumer.h"
#include "connectors/kafka/pacer.h"
#include "connectors/kafka/source_setup.h"

namespace freshet::kafka {

/// Reads a topic from a position on. Its methods are those of Source.
class Follower {
 public:
  /// Throws if the topic cannot be reached, or no longer has the position. `sharers` is as for Consumer.
  Follower(SourceSetup& setup, Position position, size_t sharers, std::stop_token stop);

  SourcePoll poll(Arena& arena);
  void confirm();

  const Position& position() const { return position_; }

  /// A number of sharers that suits much better, if there is one. librdkafka bounds each partition's prefetch alike and
  /// for good, so a few busy partitions among many are starved by bounds that are safe when all are busy.
  /// None in the midst of a commit, whose recipe another Follower would not know.
  std::optional<size_t> better_sharers() const;

 private:
  /// What the polls since the last commit have given.
  struct Gathered {
    Instant deadline;
    Recipe recipe;
    size_t count = 0;
    size_t bytes = 0;
  };

  void start_new_partitions();
  bool gather(SourcePoll& poll, Arena& arena);
  const Records& take(int32_t partition, Arena& arena);
  bool has_backlog(int32_t partition) const;
  std::optional<int64_t> time_reached(const Records& records, const Batch& rows) const;
  void conclude(SourcePoll& poll);

  SourceSetup& setup_;
  Position position_;
  std::stop_token stop_;
  size_t sharers_;
  Instant opened_at_ = steady_now();
  Consumer consumer_;
  bool gives_recipes_ = false;
  int32_t started_ = 0;
  Watcher::Sighting sighting_;
  Pacer pacer_;
  RecordsPool pool_;
  std::optional<Gathered> gathered_;
};

}  // namespace freshet::kafka
