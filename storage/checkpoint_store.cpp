#include "storage/checkpoint_store.h"

#include <algorithm>
#include <map>

#include "common/archive.h"
#include "storage/bytes.h"
#include "storage/key_value_store.h"
#include "storage/keyed_state.h"
#include "storage/ordered_state.h"

// The keys, with numbers in 4 bytes, big-endian:
//   's' relation 'k' table shard key   a record of a keyed table
//   's' relation 'o' table ...         an ordered table, as ordered_state.cpp describes
//   'z'                                the relations that exist and the manifest, as an archive

namespace freshet {
namespace {

constexpr char kStateTag = 's';
constexpr char kKeyedTag = 'k';
constexpr char kOrderedTag = 'o';
constexpr char kAfterAllTables = '\xff';
constexpr std::string_view kRootKey = "z";

std::string relation_prefix(uint32_t relation) {
  return std::string(1, kStateTag).append(bytes_of(swap_bytes(relation)));
}

std::string table_prefix(StateId id, char tag) {
  return (relation_prefix(id.relation) + tag).append(bytes_of(swap_bytes(id.table)));
}

/// What a checkpoint does to one relation, by table.
struct RelationChanges {
  bool dropped = false;
  std::map<uint32_t, std::vector<KeyedChanges>> keyed;
  std::map<uint32_t, std::vector<OrderedTable>> ordered;
};

/// The relations of `checkpoint` are sorted.
std::map<uint32_t, RelationChanges> changes_by_relation(Checkpoint& checkpoint, std::span<const uint32_t> stored) {
  const auto exists = [&](uint32_t relation) { return std::ranges::binary_search(checkpoint.relations, relation); };
  std::map<uint32_t, RelationChanges> changes;
  for (const uint32_t relation : stored) {
    if (!exists(relation)) changes[relation].dropped = true;
  }
  for (auto& [id, some] : checkpoint.keyed) {
    if (exists(id.relation) && !some.empty()) changes[id.relation].keyed[id.table].push_back(std::move(some));
  }
  for (auto& [id, parts] : checkpoint.ordered) {
    if (exists(id.relation)) changes[id.relation].ordered[id.table] = std::move(parts);
  }
  return changes;
}

}  // namespace

struct CheckpointStore::State {
  explicit State(const std::filesystem::path& folder) : store(folder) {
    if (const auto root = store.get(kRootKey)) Reader{*root}(relations, manifest.emplace());
  }

  OrderedState& ordered_state(StateId id) {
    return ordered.try_emplace(id, store, table_prefix(id, kOrderedTag)).first->second;
  }

  void write(KeyValueStore::Update& update, uint32_t relation, RelationChanges& changes) {
    if (changes.dropped) {
      update.erase_range(relation_prefix(relation), relation_prefix(relation) + kAfterAllTables);
      ordered.erase(ordered.lower_bound({relation, 0}), ordered.upper_bound({relation, UINT32_MAX}));
    }
    for (auto& [table, keyed] : changes.keyed) {
      write_keyed(update, table_prefix({relation, table}, kKeyedTag), keyed);
      update.skip();
    }
    for (auto& [table, parts] : changes.ordered) {
      ordered_state({relation, table}).save(update, std::move(parts));
      update.skip();
    }
  }

  KeyValueStore store;
  std::vector<uint32_t> relations;
  std::optional<std::string> manifest;
  std::map<StateId, OrderedState> ordered;
};

CheckpointStore::CheckpointStore(const std::filesystem::path& folder) : state_(std::make_unique<State>(folder)) {}

CheckpointStore::~CheckpointStore() = default;

std::optional<std::string> CheckpointStore::manifest() const { return state_->manifest; }

void CheckpointStore::load_keyed(
    StateId id, const std::function<void(Shard, std::string_view key, std::string_view value)>& use) const {
  state_->store.scan(table_prefix(id, kKeyedTag), [&](std::string_view key, std::string_view value) {
    if (key.empty()) Reader::corrupt();
    use(static_cast<Shard>(key.front()), key.substr(1), value);
  });
}

std::vector<OrderedTable> CheckpointStore::load_ordered(StateId id, size_t parts) {
  return state_->ordered_state(id).load(parts);
}

void CheckpointStore::save(Checkpoint checkpoint) {
  std::ranges::sort(checkpoint.relations);
  auto changes = changes_by_relation(checkpoint, state_->relations);

  KeyValueStore::Update update(state_->store);
  for (auto& [relation, of_relation] : changes) state_->write(update, relation, of_relation);
  update.put(kRootKey, to_bytes(checkpoint.relations, checkpoint.manifest));
  update.commit();
  state_->relations = std::move(checkpoint.relations);
  state_->manifest = std::move(checkpoint.manifest);

  for (const auto& [relation, of_relation] : changes) {
    const std::string prefix = relation_prefix(relation);
    if (of_relation.dropped) state_->store.reclaim(prefix, prefix + kAfterAllTables);
  }
}

}  // namespace freshet
