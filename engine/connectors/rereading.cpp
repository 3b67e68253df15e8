#include "engine/connectors/rereading.h"

#include <spdlog/spdlog.h>

#include "connectors/connector.h"
#include "engine/commit/decision.h"
#include "engine/connectors/intake.h"
#include "engine/connectors/outside_text.h"

namespace freshet {
namespace {

constexpr const char* kWayOut = "To start without them, pass --accept-lost-records.";

class Rereading {
 public:
  Rereading(codegen::Compiler& compiler, RowFiles& files, const DatabaseOptions& options)
      : compiler_(compiler), files_(files), options_(options) {}

  /// The rows go the way that they went the first time, from the same state, and so the same ones are accepted.
  std::vector<Piece> reread(const LiveState& state, int64_t time, const SourceAdvance& advance) {
    const RelationPtr stream = state.catalog().find(advance.relation);
    const Recipe& recipe = *advance.recipe;
    Intake intake(compiler_, files_, stream, [&] { return SnapshotPtr(SnapshotPtr(), &state.snapshot()); });
    Arena arena;
    for (SourceChunk& chunk : fetch(intake.target(), recipe.text, arena)) intake.take(chunk, recipe.now, arena);

    std::vector<Notice> notices;
    CommitRecord decided = decide_commit(state, files_, {.time = time, .writes = {intake.take_write()}}, notices);
    std::vector<Piece> pieces = std::move(decided.writes.back().pieces);
    if (const uint64_t found = count_rows(pieces); found != recipe.rows) {
      const std::string loss = fmt::format("the source of stream \"{}\" has only {} of the {} records of a commit",
                                           stream->name, found, recipe.rows);
      if (!options_.accept_lost_records) {
        throw Error(sqlstate::kDataCorrupted, loss + ". The stream keeps no rows, so recovery needs them. " + kWayOut);
      }
      spdlog::warn("{}", loss);
    }
    return pieces;
  }

 private:
  std::vector<SourceChunk> fetch(const SourceTarget& target, std::string_view recipe, Arena& arena) {
    const Relation& stream = *target.relation;
    for (std::string last_trouble; !given_up_.contains(stream.id);) {
      std::unique_ptr<Source>& source = sources_[stream.id];
      try {
        if (source == nullptr) {
          source = connector_of(stream).open_source({&targets_.emplace_back(target), 1}, {}, std::stop_token());
        }
        return source->reread(recipe, arena);
      } catch (...) {
        source.reset();
        if (const std::string trouble = describe_error(current_error());
            trouble != std::exchange(last_trouble, trouble)) {
          spdlog::warn("recovery needs the latest records of stream {:?} from its source: {:?}. {}", stream.name,
                       trouble, options_.accept_lost_records ? "Going on without them." : kWayOut);
        }
      }
      if (options_.accept_lost_records) given_up_.insert(stream.id);
      if (options_.stop_is_wanted()) throw Error(sqlstate::kAdminShutdown, "stopped during recovery");
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
    }
    return {};
  }

  codegen::Compiler& compiler_;
  RowFiles& files_;
  const DatabaseOptions& options_;
  std::deque<SourceTarget> targets_;
  std::map<RelationId, std::unique_ptr<Source>> sources_;
  std::set<RelationId> given_up_;
};

}  // namespace

Rereader source_rereader(codegen::Compiler& compiler, RowFiles& files, const DatabaseOptions& options) {
  return std::bind_front(&Rereading::reread, std::make_shared<Rereading>(compiler, files, options));
}

}  // namespace freshet
