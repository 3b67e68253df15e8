#include "engine/sources.h"

#include <spdlog/spdlog.h>

#include "connectors/connectors.h"
#include "engine/row_completer.h"

namespace freshet {
namespace {

constexpr int64_t kMicrosBeforeRetry = 5 * kMicrosPerSecond;

/// The columns that a connector gives.
Schema source_fields(const Relation& stream) {
  Schema fields;
  for (size_t i = 0; i < stream.visible_columns; ++i) {
    if (!stream.rules[i].generated) fields.push_back(stream.columns[i]);
  }
  return fields;
}

/// The stream's columns over its source fields.
std::vector<plan::Project> completion(const Relation& stream) {
  std::vector<uint32_t> field_of;
  uint32_t fields = 0;
  for (const ColumnRule& rule : stream.rules) field_of.push_back(rule.generated ? 0 : fields++);
  if (fields == stream.visible_columns) return {};

  std::vector<plan::Expr> columns;
  for (uint32_t i = 0; i < stream.visible_columns; ++i) {
    columns.push_back(stream.rules[i].generated.value_or(plan::Expr::column(i, stream.columns[i])));
    plan::walk(columns.back(), [&](plan::Expr& expr) {
      if (expr.kind == plan::Expr::Kind::Column) expr.index = field_of[expr.index];
    });
  }
  return {plan::Project{std::move(columns)}};
}

}  // namespace

class Sources::Feed {
 public:
  Feed(Sources& owner, RelationPtr stream, uint64_t position)
      : owner_(owner),
        stream_(std::move(stream)),
        fields_(source_fields(*stream_)),
        completer_(owner.compiler_, *stream_, fields_, completion(*stream_)),
        position_(position),
        thread_([this] { run(); }) {}

  ~Feed() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    woken_.notify_all();
    thread_.join();
  }

 private:
  void run() {
    for (std::optional<int64_t> wait = 0; wait && sleep(*wait);) {
      try {
        wait = commit_next_batch();
      } catch (const std::exception& error) {
        if (owner_.coordinator_.snapshot()->catalog->find(stream_->id) == nullptr) return;
        spdlog::warn("the connector of stream {:?} will try again: {:?}", stream_->name, error.what());
        source_.reset();
        wait = kMicrosBeforeRetry;
      }
    }
  }

  /// Returns how long to wait for the next, or nothing after the last.
  std::optional<int64_t> commit_next_batch() {
    if (source_ == nullptr) source_ = open_source(*stream_, fields_, position_);
    arena_.reset();
    const int64_t now = owner_.coordinator_.now();
    Source::Poll poll = source_->poll(now, arena_);
    if (poll.rows.size > 0) {
      if (auto failure = completer_.complete(poll.rows, now, arena_)) throw std::move(failure->error);
      Stager stager(owner_.files_, *stream_);
      owner_.coordinator_.commit(
          {{.relation = stream_->id, .pieces = {stager.stage(poll.rows)}, .source_rows = poll.rows.size}});
      position_ += poll.rows.size;
    }
    return poll.finished ? std::nullopt : std::optional(poll.wait_micros);
  }

  /// Returns false when the feed is to stop.
  bool sleep(int64_t micros) {
    std::unique_lock lock(mutex_);
    return !woken_.wait_for(lock, std::chrono::microseconds(micros), [this] { return stopping_; });
  }

  Sources& owner_;
  RelationPtr stream_;
  Schema fields_;
  RowCompleter completer_;
  uint64_t position_;
  std::unique_ptr<Source> source_;
  Arena arena_;
  std::mutex mutex_;
  std::condition_variable woken_;
  bool stopping_ = false;
  std::thread thread_;
};

Sources::Sources(Coordinator& coordinator, codegen::Compiler& compiler, RowFiles& files)
    : coordinator_(coordinator), compiler_(compiler), files_(files) {
  follow_catalog();
}

Sources::~Sources() = default;

void Sources::validate(const Relation& relation) {
  if (!relation.connector.empty()) open_source(relation, source_fields(relation), 0);
}

void Sources::follow_catalog() {
  const std::scoped_lock lock(mutex_);
  const SnapshotPtr snapshot = coordinator_.snapshot();
  std::erase_if(feeds_, [&](const auto& feed) { return snapshot->catalog->find(feed.first) == nullptr; });
  for (const auto& [id, relation] : snapshot->catalog->relations()) {
    if (relation->connector.empty() || feeds_.contains(id)) continue;
    feeds_[id] = std::make_unique<Feed>(*this, relation, snapshot->state(id).stream.status.source_position);
  }
}

}  // namespace freshet
