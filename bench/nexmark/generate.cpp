// bench_nexmark FOLDER EVENTS RATE
// Writes Nexmark's events, RATE to a second of event time, to person.csv, auction.csv and bid.csv in order of time, and
// the table of q13 to side.csv. No field needs quotes. The same arguments always give the same bytes.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace {

constexpr int64_t kRound = 50;  // events: one person, then the auctions, then bids
constexpr int64_t kAuctionsInRound = 3;
constexpr int64_t kFirstId = 1000;
constexpr int64_t kHotEvery = 100;
constexpr int64_t kIdsAhead = 10;
constexpr int64_t kActivePeople = 1000;
constexpr int64_t kActiveAuctions = 100;
constexpr int64_t kEventsInAuction = 1666;
constexpr int64_t kNumberedChannels = 10'000;
constexpr int64_t kSideRows = 10'000;
constexpr int64_t kPersonBytes = 200;
constexpr int64_t kAuctionBytes = 500;
constexpr time_t kStart = 1'704'067'200;  // 2024-01-01

constexpr std::array kHotChannels{"Google", "Facebook", "Baidu", "Apple"};
constexpr std::array kStates{"AZ", "CA", "ID", "OR", "WA", "WY"};
constexpr std::array kCities{"Tucson", "Fresno", "Boise", "Eugene", "Spokane", "Laramie", "Oakland", "Tacoma"};

/// The standard fixes what its engines give, but not its distributions.
class Dice {
 public:
  int64_t below(int64_t limit) { return static_cast<int64_t>(engine_() % limit); }
  int64_t between(int64_t least, int64_t most) { return least + below(most - least + 1); }
  int64_t price() { return std::llround(100 * std::pow(10, 6 * std::ldexp(engine_() >> 11, -53))); }
  const char* one_of(const auto& choices) { return choices[below(choices.size())]; }

  std::string letters(int64_t least, int64_t most) {
    std::string text(between(least, most), ' ');
    for (char& letter : text) letter = static_cast<char>('a' + below(26));
    return text;
  }

 private:
  std::mt19937_64 engine_{1};
};

/// A line of CSV. Chained calls evaluate their arguments in order, so the dice fall alike under every compiler.
class Line {
 public:
  Line& add(std::string_view field) {
    text_.append(field).push_back(',');
    return *this;
  }
  Line& add(int64_t number) { return add(std::to_string(number)); }

  Line& add_time(int64_t milliseconds) {
    const time_t seconds = kStart + (milliseconds / 1000);
    std::tm parts{};
    std::array<char, 32> text{};
    std::strftime(text.data(), text.size(), "%F %T.", gmtime_r(&seconds, &parts));
    return add(text.data() + std::to_string(1000 + (milliseconds % 1000)).substr(1));
  }

  Line& pad_to(int64_t bytes, Dice& dice) {
    const int64_t missing = std::max<int64_t>(bytes - std::ssize(text_), 5);
    return add(dice.letters(missing * 4 / 5, missing * 6 / 5));
  }

  void write_to(std::ostream& file) {
    text_.back() = '\n';
    file << text_;
  }

 private:
  std::string text_;
};

class Generator {
 public:
  explicit Generator(int64_t rate) : rate_(rate) {
    for (const char* name : kHotChannels) channels_.push_back({name, url()});
    for (int64_t i = 0; i < kNumberedChannels; ++i) {
      Channel& channel = channels_.emplace_back("channel-" + std::to_string(i), url());
      if (dice_.below(10) > 0) channel.url += "&channel_id=" + std::to_string(i);
    }
  }

  Line person(int64_t event) {
    Line line;
    line.add(kFirstId + newest_person(event)).add(two_words(" ")).add(two_words("@") + ".com").add(card());
    return line.add(dice_.one_of(kCities)).add(dice_.one_of(kStates)).add_time(time(event)).pad_to(kPersonBytes, dice_);
  }

  Line auction(int64_t event) {
    Line line;
    line.add(kFirstId + newest_auction(event)).add(dice_.letters(3, 20)).add(dice_.letters(3, 100));
    const int64_t initial_bid = dice_.price();
    line.add(initial_bid).add(initial_bid + dice_.price());
    const int64_t span = std::max<int64_t>(time(event + kEventsInAuction) - time(event), 1);
    line.add_time(time(event)).add_time(time(event) + dice_.between(1, 2 * span));
    return line.add(some_person(event, 0)).add(dice_.between(10, 14)).pad_to(kAuctionBytes, dice_);
  }

  Line bid(int64_t event) {
    Line line;
    const int64_t newest = newest_auction(event);
    line.add(dice_.below(2) > 0 ? hot(newest) : ordinary(newest, kActiveAuctions));
    line.add(some_person(event, 1)).add(dice_.price());
    const int64_t named = std::ssize(kHotChannels);
    const Channel& channel =
        channels_[dice_.below(2) > 0 ? dice_.below(named) : named + dice_.below(kNumberedChannels)];
    return line.add(channel.name).add(channel.url).add_time(time(event)).add(dice_.letters(54, 81));
  }

 private:
  struct Channel {
    std::string name;
    std::string url;
  };

  // These two count from 0.
  static int64_t newest_person(int64_t event) { return event / kRound; }
  static int64_t newest_auction(int64_t event) {
    return (event / kRound * kAuctionsInRound) + std::min(event % kRound, kAuctionsInRound) - 1;
  }

  static int64_t hot(int64_t newest) { return kFirstId + (newest / kHotEvery * kHotEvery); }
  int64_t ordinary(int64_t newest, int64_t active) {
    return kFirstId + dice_.between(std::max<int64_t>(newest - active + 1, 0), newest + kIdsAhead);
  }
  int64_t some_person(int64_t event, int64_t past_hot) {
    const int64_t newest = newest_person(event);
    return dice_.below(4) > 0 ? hot(newest) + past_hot : ordinary(newest, kActivePeople);
  }

  int64_t time(int64_t event) const { return event * 1000 / rate_; }

  std::string two_words(const char* between) {
    const std::string first = dice_.letters(3, 7);
    return first + between + dice_.letters(3, 7);
  }

  std::string card() {
    std::string digits;
    for (int group = 0; group < 4; ++group) digits += " " + std::to_string(dice_.between(1000, 9999));
    return digits.substr(1);
  }

  std::string url() {
    std::string text = "https://www.example.com/";
    for (int segment = 0; segment < 3; ++segment) text += dice_.letters(3, 5) + "/";
    return text + "item.htm?query=1";
  }

  int64_t rate_;
  Dice dice_;
  std::vector<Channel> channels_;
};

void generate(const std::filesystem::path& folder, int64_t events, int64_t rate) {
  if (events < 1 || rate < 1) throw std::invalid_argument("EVENTS and RATE must be at least 1");
  std::ofstream people(folder / "person.csv");
  std::ofstream auctions(folder / "auction.csv");
  std::ofstream bids(folder / "bid.csv");
  std::ofstream side(folder / "side.csv");

  Generator generator(rate);
  for (int64_t event = 0; event < events; ++event) {
    if (event % kRound == 0) {
      generator.person(event).write_to(people);
    } else if (event % kRound <= kAuctionsInRound) {
      generator.auction(event).write_to(auctions);
    } else {
      generator.bid(event).write_to(bids);
    }
  }
  for (int64_t key = 0; key < kSideRows; ++key) Line().add(key).add("label-" + std::to_string(key)).write_to(side);

  for (std::ofstream* file : {&people, &auctions, &bids, &side}) {
    if (!file->flush()) throw std::runtime_error("cannot write in " + folder.string());
  }
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) {
    std::fputs("usage: bench_nexmark FOLDER EVENTS RATE\n", stderr);
    return 2;
  }
  try {
    generate(arguments[1], std::stoll(arguments[2]), std::stoll(arguments[3]));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_nexmark: %s\n", error.what());
    return 1;
  }
  return 0;
}
