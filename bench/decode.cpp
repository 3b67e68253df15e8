// bench_decode FILE
// Splits and decodes a CSV file of bids on one thread, and prints the processor time that each step takes for a row.

#include <fmt/core.h>

#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>

#include "formats/copy_decoder.h"

namespace freshet {
namespace {

constexpr size_t kMessageBytes = size_t{256} << 10;

/// Adds the nanoseconds that `step` takes to `total`.
auto timed(double& total, const auto& step) {
  const auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
  };
  const double start = now();
  auto result = step();
  total += now() - start;
  return result;
}

void measure(const char* path) {
  const CopyFormat format{.kind = CopyFormat::Kind::Csv, .delimiter = ',', .null = ""};
  const Schema bids = {{"auction", TypeId::Int64},     {"bidder", TypeId::Int64},
                       {"price", TypeId::Int64},       {"channel", {TypeId::Varchar, 16}},
                       {"url", {TypeId::Varchar, 80}}, {"ts", {TypeId::Timestamp, 3}}};
  CopySplitter splitter(format);
  const CopyDecoder decoder("bids", bids, format);
  Arena arena;
  double splitting = 0;
  double decoding = 0;
  double rows = 0;

  const auto decode = [&](const std::optional<CopyBlock>& block) {
    if (!block) return;
    arena.reset();
    const DecodedBlock decoded = timed(decoding, [&] { return decoder.decode(*block, arena); });
    if (decoded.failure) throw decoded.failure->error;
    rows += static_cast<double>(decoded.rows.size);
  };
  std::ifstream file(path, std::ios::binary);
  std::string message(kMessageBytes, '\0');
  while (const auto size = static_cast<size_t>(file.read(message.data(), kMessageBytes).gcount())) {
    decode(timed(splitting, [&] { return splitter.feed({message.data(), size}); }));
  }
  decode(splitter.finish());
  if (rows == 0) throw Error(sqlstate::kIoError, fmt::format("could not read any row from {}", path));
  fmt::print("{} rows: split {:.1f} ns a row, decode {:.1f} ns a row\n", rows, splitting / rows, decoding / rows);
}

}  // namespace
}  // namespace freshet

int main(int count, char** arguments) {
  if (count != 2) {
    std::fputs("usage: bench_decode FILE\n", stderr);
    return 2;
  }
  try {
    freshet::measure(arguments[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench_decode: %s\n", error.what());
    return 1;
  }
  return 0;
}
