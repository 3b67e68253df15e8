#include "engine/commit/lateness.h"

#include <fmt/core.h>

#include "executor/rows.h"
#include "executor/view_graph.h"
#include "functions/text_form.h"

namespace freshet {
namespace {

std::string rows_in_words(uint64_t count) { return count == 1 ? "1 row" : fmt::format("{} rows", count); }

class Judge {
 public:
  Judge(const Relation& stream, int64_t watermark, int64_t now, RowFiles& files)
      : stream_(stream),
        rules_(*stream.event_time),
        horizon_(rules_.late_rows == LateRows::Accept ? kTimeMinusInfinity : progress_at(stream, watermark).horizon),
        accepted_stager_(files, stream),
        late_stager_(files, stream) {
    if (__builtin_add_overflow(now, rules_.max_future, &latest_credible_)) latest_credible_ = kTimeInfinity - 1;
  }

  /// Only a piece with late or incredible rows is read.
  void take(Piece piece) {
    if (!is_complete(piece.min_time, horizon_) && piece.max_time <= latest_credible_) {
      greatest_time = std::max(greatest_time, piece.max_time);
      accepted.push_back(std::move(piece));
      return;
    }
    Arena arena;
    const Batch batch = piece.read_stored(stream_, arena);
    std::vector<uint32_t> timely;
    std::vector<uint32_t> behind;
    for (uint32_t row = 0; row < batch.size; ++row) {
      const int64_t time = batch.columns[rules_.column].as<int64_t>()[row];
      if (is_complete(time, horizon_)) {
        if (rules_.late_rows == LateRows::Error) throw late_row_error(batch, row);
        behind.push_back(row);
        continue;
      }
      timely.push_back(row);
      if (stream_.versions_of && batch.columns.back().as<bool>()[row]) continue;  // The end of a key is no event.
      if (time > latest_credible_) {
        ++future_rows;
      } else {
        greatest_time = std::max(greatest_time, time);
      }
    }
    late_rows += behind.size();
    if (behind.empty()) {
      accepted.push_back(std::move(piece));
      return;
    }
    if (!timely.empty()) accepted.push_back(accepted_stager_.stage(batch.pick_rows(timely, arena)));
    if (rules_.late_rows == LateRows::SideOutput) late.push_back(late_stager_.stage(batch.pick_rows(behind, arena)));
  }

  Notice late_notice() const {
    return {.message = fmt::format("{} of stream \"{}\" came late, before its horizon {}", rows_in_words(late_rows),
                                   stream_.name, horizon_text()),
            .hint = rules_.late_rows == LateRows::SideOutput
                        ? fmt::format("Late rows are kept in \"{}_late\".", stream_.name)
                        : "Late rows are dropped, and counted in freshet.streams."};
  }

  std::vector<Piece> accepted;
  std::vector<Piece> late;
  uint64_t late_rows = 0;
  uint64_t future_rows = 0;
  int64_t greatest_time = kTimeMinusInfinity;

 private:
  std::string horizon_text() const { return to_text(Value::of(stream_.columns[rules_.column].type, horizon_)); }

  Error late_row_error(const Batch& batch, size_t row) const {
    return Error(sqlstate::kDataException,
                 fmt::format("a row of stream \"{}\" came late, before its horizon {}", stream_.name, horizon_text()))
        .with_detail("Failing row contains " + describe_row(batch, row) + ".")
        .with_hint("The stream has late_rows = 'error'.");
  }

  const Relation& stream_;
  const EventTime& rules_;
  int64_t horizon_;
  int64_t latest_credible_ = 0;
  Stager accepted_stager_;
  Stager late_stager_;
};

}  // namespace

std::vector<Piece> judge_event_times(const Relation& stream, int64_t watermark, int64_t now, RowFiles& files,
                                     Write& write, std::vector<Notice>& notices) {
  Judge judge(stream, watermark, now, files);
  for (Piece& piece : write.pieces) judge.take(std::move(piece));
  write.pieces = std::move(judge.accepted);
  write.late_rows += judge.late_rows;

  write.watermark = std::max(write.watermark, watermark);
  if (int64_t earned = 0;
      !write.from_source && !__builtin_sub_overflow(judge.greatest_time, stream.event_time->delay, &earned)) {
    write.watermark = std::max(write.watermark, earned);
  }

  if (judge.late_rows > 0) notices.push_back(judge.late_notice());
  if (judge.future_rows > 0) {
    notices.push_back(
        {.message = fmt::format("{} of {} \"{}\" lay more than max_future ahead of the clock",
                                rows_in_words(judge.future_rows), stream.versions_of ? "table" : "stream", stream.name),
         .hint = "Such rows are accepted, but do not move the watermark."});
  }
  return std::move(judge.late);
}

}  // namespace freshet
