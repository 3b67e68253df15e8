// What a running server shows only under load: how memory is bounded, and epochs that were taken as one.

#include "engine/subscriptions/change_log.h"

#include <gtest/gtest.h>

#include "engine/subscriptions/backlog.h"

namespace freshet {
namespace {

constexpr RelationId kId = Catalog::kFirstUserId;

std::string code_of(const auto& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code;
  }
  return "ok";
}

Changes changes_of(Epoch first, Epoch epoch, uint64_t bytes = 0) { return {first, epoch, {Piece{.size = bytes}}}; }

class ChangeLogTest : public ::testing::Test {
 protected:
  static std::shared_ptr<const Catalog> make_catalog() {
    auto catalog = std::make_shared<Catalog>();
    catalog->add(Relation{.id = kId, .name = "t"});
    return catalog;
  }

  std::string attaching(Epoch position) {
    ChangeLog::Follower follower{.position = position};
    return code_of([&] {
      log_.attach(follower);
      log_.detach(follower);
    });
  }

  int64_t now_ = 0;
  std::shared_ptr<const Catalog> catalog_ = make_catalog();
  ChangeLog log_{catalog_->find(kId), catalog_, 10, [this] { return now_; }};
};

TEST_F(ChangeLogTest, TakesBackAllThatAFollowerWhoNeverReadsWouldPin) {
  ChangeLog::Follower follower{.position = 10, .start = std::make_shared<Changes>()};
  log_.attach(follower);
  const std::weak_ptr<const Changes> snapshot = follower.start;
  for (Epoch epoch = 11; epoch <= 13; ++epoch) log_.append(changes_of(epoch, epoch, ChangeLog::kMaxBytes / 4));
  EXPECT_FALSE(snapshot.expired());
  EXPECT_FALSE(log_.is_deserted());
  log_.append(changes_of(14, 14, ChangeLog::kMaxBytes / 4));
  EXPECT_TRUE(snapshot.expired());
  EXPECT_EQ(code_of([&] { log_.peek(follower); }), "54000");
  EXPECT_TRUE(log_.is_deserted());
}

TEST_F(ChangeLogTest, NoSingleEpochIsTooLarge) {
  log_.append(changes_of(11, 11));
  log_.append(changes_of(12, 12, 100 * ChangeLog::kMaxBytes));
  log_.append(changes_of(13, 13));
  EXPECT_EQ(attaching(10), "ok");
}

TEST_F(ChangeLogTest, ResumesBetweenEntriesButNotWithinOne) {
  log_.append(changes_of(15, 20));
  for (const Epoch epoch : {10, 14, 20, 25}) EXPECT_EQ(attaching(epoch), "ok") << epoch;
  for (const Epoch epoch : {9, 15, 19}) EXPECT_EQ(attaching(epoch), "72000") << epoch;
}

TEST_F(ChangeLogTest, AgeTakesNothingThatIsUnread) {
  int wakes = 0;
  ChangeLog::Follower follower{.position = 10, .wake = [&] { ++wakes; }};
  log_.attach(follower);
  EXPECT_EQ(log_.peek(follower), nullptr);
  log_.append(changes_of(11, 11));
  log_.append(changes_of(12, 12));
  EXPECT_EQ(wakes, 1);
  log_.advance(follower, 11);
  now_ = ChangeLog::kResumeMicros;
  log_.trim();
  EXPECT_EQ(attaching(10), "72000");
  EXPECT_EQ(log_.peek(follower)->epoch, 12u);
}

TEST(Backlog, JoinsEpochsOnceFullButNotAcrossAReadersStart) {
  const Relation stream{.id = kId, .kind = RelationKind::Stream};
  const std::vector<Write> writes = {{kId, {Piece{.rows = 1}}}, {kId + 1, {Piece{.rows = 1}}}};
  Snapshot snapshot;
  snapshot.catalog = std::make_shared<Catalog>();
  snapshot.set_state(kId, {});
  Backlog backlog;
  const auto add = [&](size_t epochs) {
    while (epochs-- > 0) backlog.add(stream, ++snapshot.epoch, snapshot, writes);
  };
  add(Backlog::kMaxVersions + 2);
  backlog.keep_apart(snapshot.epoch);
  add(2);

  const std::vector<Backlog::Version> versions = backlog.take();
  ASSERT_EQ(versions.size(), Backlog::kMaxVersions + 1);
  const Changes& joined = versions[Backlog::kMaxVersions - 1].changes;
  EXPECT_EQ(joined.first, Backlog::kMaxVersions);
  EXPECT_EQ(joined.epoch, Backlog::kMaxVersions + 2);
  EXPECT_EQ(joined.pieces.size(), 3u);
  EXPECT_EQ(versions.back().changes.pieces.size(), 2u);
}

}  // namespace
}  // namespace freshet
