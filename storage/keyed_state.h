#pragma once

#include <span>
#include <string_view>

#include "storage/checkpoint_store.h"
#include "storage/key_value_store.h"

namespace freshet {

/// Writes the last change to each key under `prefix`, the shard and the key. It frees the changes as it goes.
void write_keyed(KeyValueStore::Update& update, std::string_view prefix, std::span<KeyedChanges> changes);

}  // namespace freshet
