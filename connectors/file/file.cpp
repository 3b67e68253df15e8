#include "connectors/file/file.h"

#include <fmt/core.h>

#include <set>
#include <unordered_map>

#include "connectors/file/line_encoder.h"
#include "connectors/file/partition_path.h"
#include "connectors/file/staging_area.h"

namespace freshet {
namespace {

// Together these keep every path within PATH_MAX, so that no value can make a file that cannot be published.
constexpr size_t kMaxRootBytes = 1024;
constexpr size_t kMaxPartitionLevels = 8;

constexpr size_t kMaxBufferedBytes = size_t{8} << 20;
constexpr size_t kBestWrittenBytes = size_t{256} << 10;  // They are still in the cache.

std::filesystem::path take_root(ConnectorOptions& options) {
  const std::string path = options.require("path");
  if (path.find("://") != std::string::npos) {
    throw unsupported("a URL as the path of a sink", "Name a folder of the server's machine.");
  }
  if (!path.starts_with('/')) throw bad_option("path", fmt::format("must be absolute, not \"{}\"", path));
  if (path.size() > kMaxRootBytes) throw bad_option("path", fmt::format("is longer than {} bytes", kMaxRootBytes));
  return path;
}

void check_partition_names(const Schema& routing) {
  if (routing.size() > kMaxPartitionLevels) {
    throw bad_option("partition_by", fmt::format("has more than {} expressions", kMaxPartitionLevels));
  }
  std::set<std::string> names;
  for (const Field& field : routing) {
    if (names.insert(field.name).second) continue;
    throw bad_option("partition_by", fmt::format("has two expressions named \"{}\"", field.name))
        .with_hint("Name each with AS.");
  }
}

struct FileOptions {
  FileOptions(const SinkSpec& spec, ConnectorOptions options) : root(take_root(options)), lines(spec, options) {
    if (spec.append_only && !spec.key.empty()) {
      throw unsupported("a key for files whose rows never change", "Leave it out: each row is appended.");
    }
    check_partition_names(spec.routing);
    cuts.most_rows = static_cast<uint64_t>(options.take_integer("roll_rows", 1, 1'000'000'000).value_or(1'000'000));
    cuts.wanted_rows = cuts.most_rows;
    cuts.pause_micros = options.take_duration("roll_interval").value_or(std::chrono::seconds(10)).count();
    options.require_all_taken(
        "file", "The options are path, format, roll_interval, roll_rows, diff_column and those of the format.");
  }

  std::filesystem::path root;
  LineEncoder lines;
  Sink::Cuts cuts;
};

/// It may miss a repeat of long text.
bool repeats_last_row(const Batch& values, size_t row) {
  return std::ranges::all_of(values.columns, [&](const Column& column) {
    const void* value = column.at(row);
    const void* last = column.at(row - 1);
    return value == nullptr || last == nullptr ? value == last : std::memcmp(value, last, column.type.width()) == 0;
  });
}

/// A transaction gives one file to each partition that it has rows for.
class FileSink final : public Sink {
 public:
  FileSink(const SinkSpec& spec, std::stop_token stop)
      : options_(spec, options_of(*spec.relation)),
        routing_(spec.routing),
        identity_(spec.relation->connector->identity),
        stop_(std::move(stop)),
        staging_(options_.root, identity_) {}

  Cuts cuts() const override { return options_.cuts; }
  uint64_t recover() override { return staging_.recover(); }
  void begin(uint64_t position) override { position_ = position; }

  void write(const OutgoingRows& changes) override {
    Arena arena;
    const Batch rows = options_.lines.rows_of(changes, arena);
    std::string folder;
    Part* part = nullptr;
    for (size_t row = 0; row < rows.size; ++row) {
      if (part == nullptr || !repeats_last_row(changes.routing, row)) {
        folder.clear();
        append_partition_path(folder, routing_, changes.routing, row);
        part = &part_in(folder);
      }
      std::string& buffer = part->buffer;
      const size_t before = buffer.size();
      options_.lines.append_line(buffer, rows, row);
      buffered_ += buffer.size() - before;
      if (buffer.size() >= kBestWrittenBytes) write_out(*part);
      if (buffered_ >= kMaxBufferedBytes) flush();
    }
  }

  void commit(uint64_t position) override {
    flush();
    parts_.clear();
    staging_.commit(position, stop_);
  }

 private:
  struct Part {
    size_t file = 0;
    std::string buffer;
  };

  Part& part_in(const std::string& folder) {
    const auto [entry, is_new] = parts_.try_emplace(folder);
    if (is_new) {
      const std::string place =
          fmt::format("{}{}-{:020}-{}{}", folder, identity_, position_, parts_.size() - 1, options_.lines.extension());
      entry->second = {staging_.add_file(place), options_.lines.header()};
    }
    return entry->second;
  }

  void write_out(Part& part) {
    staging_.append(part.file, part.buffer);
    buffered_ -= std::min(buffered_, part.buffer.size());
    part.buffer.clear();
  }

  void flush() {
    for (auto& [folder, part] : parts_) {
      if (!part.buffer.empty()) write_out(part);
      part.buffer.shrink_to_fit();
    }
    buffered_ = 0;
  }

  FileOptions options_;
  Schema routing_;
  std::string identity_;
  std::stop_token stop_;
  StagingArea staging_;

  uint64_t position_ = 0;
  std::unordered_map<std::string, Part> parts_;  ///< By folder.
  size_t buffered_ = 0;
};

class FileConnector final : public Connector {
 public:
  void create_sink(const SinkSpec& spec, std::stop_token /*stop*/) const override {
    StagingArea::create(FileOptions(spec, options_of(*spec.relation)).root, spec.relation->connector->identity);
  }

  void alter_sink(const SinkSpec& spec, std::stop_token /*stop*/) const override {
    const FileOptions checked(spec, options_of(*spec.relation));
  }

  std::string_view why_fixed(const Relation& /*relation*/, std::string_view option) const override {
    if (option == "roll_rows" || option == "roll_interval") return {};
    return "All files of a sink are in one place and one form, so only roll_rows and roll_interval can change. Create "
           "another sink.";
  }

  std::unique_ptr<Sink> open_sink(const SinkSpec& spec, std::stop_token stop) const override {
    return std::make_unique<FileSink>(spec, std::move(stop));
  }

  void release(const Relation& relation, std::span<const RelationPtr> /*others*/) const override {
    ConnectorOptions options = options_of(relation);
    StagingArea::remove(take_root(options), relation.connector->identity);
  }
};

}  // namespace

const Connector& file_connector() {
  static const FileConnector connector;
  return connector;
}

}  // namespace freshet
