#include "storage/checkpoint_store.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "common/archive.h"
#include "storage/bytes.h"
#include "storage/key_value_store.h"
#include "storage/keyed_state.h"
#include "storage/pages/page_store.h"
#include "storage/pinned_files.h"
#include "storage/rocks.h"

// The keys of records, with numbers in 4 bytes, big-endian:
//   's' relation table shard key   a record of a keyed table
//   'y' number                     a link, with no value: see read_root()
//   'z'                            the Root, as an archive
// Ordered tables are pages, which are durable before a Root names them.

namespace freshet {
namespace {

constexpr char kStateTag = 's';
constexpr std::string_view kLinkTag = "y";
constexpr std::string_view kRootKey = "z";

struct Root {
  struct Table {
    uint32_t relation = 0;
    uint32_t table = 0;
    std::vector<OrderedTable::Stored> parts;

    StateId id() const { return {relation, table}; }
    void fields(auto& archive) { archive(relation, table, parts); }
  };

  std::vector<uint32_t> relations;  // Ascending.
  std::string manifest;
  std::vector<Table> ordered;  // By id.
  uint64_t pages_below = 0;
  uint64_t number = 0;  // Counts checkpoints, from 1.

  void fields(auto& archive) { archive(relations, manifest, ordered, pages_below, number); }
};

std::string link_key(uint64_t number) { return std::string(kLinkTag).append(bytes_of(swap_bytes(number))); }

/// Damage can make RocksDB forget some writes in silence and keep later ones. So each checkpoint puts a link and erases
/// the one before, and the first also puts link 0. Any other links than that and the last show a hole.
std::optional<Root> read_root(const KeyValueStore& records, const std::filesystem::path& folder) {
  const std::optional<std::string> bytes = records.get(kRootKey);
  if (!bytes) return std::nullopt;
  auto root = from_bytes<Root>(*bytes);
  std::set<std::string> links;
  records.scan(kLinkTag,
               [&](std::string_view key, std::string_view) { links.insert(std::string(kLinkTag).append(key)); });
  if (links != std::set{link_key(0), link_key(root.number)}) {
    throw damaged(folder, "it has lost a checkpoint that the last one builds on");
  }
  return root;
}

std::string relation_prefix(uint32_t relation) {
  return std::string(1, kStateTag).append(bytes_of(swap_bytes(relation)));
}

std::string table_prefix(StateId id) { return relation_prefix(id.relation).append(bytes_of(swap_bytes(id.table))); }

/// What a checkpoint does to the records of one relation.
struct RecordChanges {
  bool dropped = false;
  std::map<uint32_t, std::vector<KeyedChanges>> by_table;
};

std::vector<Root::Table> store_ordered(const Checkpoint& checkpoint) {
  std::vector<OrderedTable> parts;
  for (const auto& [id, of_table] : checkpoint.ordered) parts.insert(parts.end(), of_table.begin(), of_table.end());
  const std::vector<OrderedTable::Stored> stored = OrderedTable::store(parts);
  std::vector<Root::Table> tables;
  auto next = stored.begin();
  for (const auto& [id, of_table] : checkpoint.ordered) {
    const auto first = std::exchange(next, next + std::ssize(of_table));
    if (!std::ranges::all_of(of_table, &OrderedTable::empty)) tables.push_back({id.relation, id.table, {first, next}});
  }
  std::ranges::sort(tables, {}, &Root::Table::id);
  return tables;
}

/// Merges the old parts, so that each new one gets its keys in ascending order.
std::vector<OrderedTable> spread(const std::vector<OrderedTable>& old_parts, size_t count) {
  std::vector<OrderedTable::Cursor> cursors;
  cursors.reserve(old_parts.size());
  const auto is_later = [&](size_t a, size_t b) { return cursors[a].entry().key > cursors[b].entry().key; };
  std::priority_queue<size_t, std::vector<size_t>, decltype(is_later)> queue(is_later);
  for (const OrderedTable& part : old_parts) {
    if (cursors.emplace_back(part.seek({})).valid()) queue.push(cursors.size() - 1);
  }
  std::vector<OrderedTable> parts(count);
  while (!queue.empty()) {
    const size_t first = queue.top();
    queue.pop();
    const OrderedTable::Entry entry = cursors[first].entry();
    parts[owner_of(entry.shard, count)].add(entry.key, entry.weight, entry.shard);
    cursors[first].next();
    if (cursors[first].valid()) queue.push(first);
  }
  return parts;
}

}  // namespace

struct CheckpointStore::State {
  State(const std::filesystem::path& folder, DiskSpace& space) : rocks(folder, space) {}

  Rocks rocks;
  KeyValueStore records{rocks};
  std::optional<Root> root = read_root(records, rocks.folder());

  /// The tables of a checkpoint that is being committed. One whose commit fails may be on disk all the same, so they
  /// then stay, and their pages are not taken for garbage.
  std::vector<Checkpoint::Ordered> committing;

  PageStore pages{rocks, root ? root->pages_below : 0};
};

CheckpointStore::CheckpointStore(const std::filesystem::path& folder, DiskSpace& space)
    : state_(std::make_unique<State>(folder, space)) {}

CheckpointStore::~CheckpointStore() = default;

std::optional<std::string> CheckpointStore::manifest() const {
  return state_->root ? std::optional(state_->root->manifest) : std::nullopt;
}

void CheckpointStore::load_keyed(
    StateId id, const std::function<void(Shard, std::string_view key, std::string_view value)>& use) const {
  state_->records.scan(table_prefix(id), [&](std::string_view key, std::string_view value) {
    if (key.empty()) Reader::corrupt();
    use(static_cast<Shard>(key.front()), key.substr(1), value);
  });
}

std::vector<OrderedTable> CheckpointStore::load_ordered(StateId id, size_t parts) {
  std::vector<OrderedTable> tables;
  if (state_->root) {
    for (const Root::Table& table : std::ranges::equal_range(state_->root->ordered, id, {}, &Root::Table::id)) {
      for (const OrderedTable::Stored& part : table.parts) tables.push_back(OrderedTable::open(state_->pages, part));
    }
  }
  return tables.size() == parts ? tables : spread(tables, parts);
}

void CheckpointStore::save(Checkpoint checkpoint, const std::function<void()>& when_durable) {
  Root root{std::move(checkpoint.relations), std::move(checkpoint.manifest)};
  std::ranges::sort(root.relations);
  const auto exists = [&](uint32_t relation) { return std::ranges::binary_search(root.relations, relation); };
  std::erase_if(checkpoint.ordered, [&](const Checkpoint::Ordered& table) { return !exists(table.id.relation); });
  root.ordered = store_ordered(checkpoint);
  root.pages_below = state_->pages.sync();

  std::map<uint32_t, RecordChanges> changes;
  for (const uint32_t relation : state_->root ? state_->root->relations : std::vector<uint32_t>()) {
    if (!exists(relation)) changes[relation].dropped = true;
  }
  for (auto& [id, some] : checkpoint.keyed) {
    if (exists(id.relation) && !some.empty()) changes[id.relation].by_table[id.table].push_back(std::move(some));
  }
  KeyValueStore::Update update(state_->records);
  for (auto& [relation, of_relation] : changes) {
    if (of_relation.dropped) update.erase_range(relation_prefix(relation), prefix_end(relation_prefix(relation)));
    for (auto& [table, keyed] : of_relation.by_table) {
      write_keyed(update, table_prefix({relation, table}), keyed);
      update.skip();
    }
  }
  root.number = state_->root ? state_->root->number + 1 : 1;
  if (state_->root) {
    update.erase(link_key(state_->root->number));
  } else {
    update.put(link_key(0), {});
  }
  update.put(link_key(root.number), {});
  update.put(kRootKey, to_bytes(root));
  state_->committing = std::move(checkpoint.ordered);
  update.commit();
  state_->root = std::move(root);
  when_durable();

  state_->pages.note_checkpoint(state_->root->pages_below, [&] { state_->committing.clear(); });
  for (const auto& [relation, of_relation] : changes) {
    if (of_relation.dropped) state_->records.reclaim(relation_prefix(relation), prefix_end(relation_prefix(relation)));
  }
}

std::unique_ptr<PinnedFiles> CheckpointStore::pin_files() const {
  return std::make_unique<PinnedFiles>(state_->rocks.database());
}

CheckpointStore::Statistics CheckpointStore::statistics() const {
  return {state_->rocks.disk_bytes(), state_->rocks.stall_micros()};
}

}  // namespace freshet
