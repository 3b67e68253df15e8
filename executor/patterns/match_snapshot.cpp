#include "executor/patterns/match_snapshot.h"

#include <fmt/format.h>

#include "executor/patterns/key_store.h"
#include "executor/patterns/search/search.h"

namespace freshet {
namespace patterns {
namespace {

/// A search of stored rows finds nothing that the operator has not shown or reported.
class NoAudience : public Audience {
  void show(const Batch& /*rows*/) override {}
  void fail(RowFailure /*failure*/) override {}
  bool is_new_failure(Position /*position*/) override { return false; }
  void check_cancelled() override {}
};

std::string path_text(const Program& program, const Path& path) {
  constexpr size_t kMaxLength = 1000;
  std::string text;
  for (auto run = path.runs.begin(); run != path.runs.end();) {
    if (!text.empty()) text += ' ';
    if (text.size() > kMaxLength) return text + "...";
    const Label label = program.label(run->state);
    int64_t rows = 0;
    for (; run != path.runs.end() && program.label(run->state) == label; ++run) rows += run->end - run->begin;
    text += label == kGap ? "->" : program.name(label)->view();
    if (label != kGap && rows > 1) text += fmt::format("{{{}}}", rows);
  }
  return text;
}

PartialMatch describe_front(const Program& program, Search& search, Partition& partition) {
  search.advance(partition);
  const plan::Match& match = program.plan;
  const Row first = partition.rows[partition.front];
  const Type type = match.time ? program.input[*match.time].type : Type(TypeId::Timestamp);
  return {.key = program.layout.describe(first, match.partition),
          .matched = path_text(program, search.progress_of_front()),
          .rows = partition.rows.end() - partition.front,
          .started = match.time ? Value::of(type, program.time(first)) : Value(type),
          .deadline = match.within ? Value::of(type, program.deadline(program.time(first))) : Value(type)};
}

}  // namespace
}  // namespace patterns

size_t MatchSnapshot::entries() const {
  size_t count = 0;
  for (const OrderedTable& part : parts_) count += part.size();
  return count;
}

size_t MatchSnapshot::bytes() const {
  size_t count = 0;
  for (const OrderedTable& part : parts_) count += part.bytes();
  return count;
}

void MatchSnapshot::partial_matches(const std::function<bool(const PartialMatch&)>& use) const {
  using namespace patterns;
  NoAudience audience;
  Search search(*program_, audience);
  bool wanted = true;
  for (OrderedTable part : parts_) {
    KeyStore keys(*program_, part);
    for (const Tag tag : {Tag::Deadline, Tag::Waiting}) {
      visit_timed(part, tag, [&](const Timed& timer) {
        return wanted = wanted && use(describe_front(*program_, search, keys.wake(timer.rest, timer.entry.shard)));
      });
    }
  }
}

}  // namespace freshet
