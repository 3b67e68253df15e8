#include "engine/engine.h"

#include "engine/commit/disk_rules.h"
#include "engine/connectors/rereading.h"
#include "executor/rows.h"
#include "storage/memory_budget.h"

namespace freshet {
namespace {

int64_t greatest_row_number(const Snapshot& snapshot) {
  int64_t greatest = 0;
  for (const auto& [id, table] : snapshot.catalog->relations()) {
    if (!table->has_row_number()) continue;
    const OrderedTable::Cursor last = snapshot.state(id).rows.front().rows.last_with_prefix({});
    if (!last.valid()) continue;
    RowGatherer row(table->columns);
    row.add(RowFormat(*table).row_of(last.entry().key), 1);
    greatest = std::max(greatest, *row.take().columns.back().as<int64_t>());
  }
  return greatest;
}

}  // namespace

Engine::Engine(DatabaseOptions given)
    : options(std::move(given)),
      folder(options.folder, options.disk_reserve_bytes),
      files(folder.rows(), folder.space()),
      store(folder.checkpoints(), folder.space()),
      pool(options.workers),
      coordinator(folder, store, files, compiler, pool, options.clock, source_rereader(compiler, files, options)),
      checkpointer(coordinator, store, files, options),
      links(coordinator, compiler, files, throttle),
      next_row_number_(greatest_row_number(*coordinator.snapshot()) + 1) {
  if (options.accept_lost_records) checkpointer.checkpoint();  // So that the next start does not miss them again.
  backfills.follow_catalog();
}

std::optional<Error> Engine::refusal() const {
  if (std::optional<Error> failure = coordinator.failure()) return failure;
  try {
    require_room_for_data(folder.space());
    return std::nullopt;
  } catch (const Error& error) {
    return error;
  }
}

Database::Database(DatabaseOptions options) {
  set_memory_budget(options.memory_bytes);
  engine_ = std::make_unique<Engine>(std::move(options));
}

Database::~Database() = default;

std::shared_ptr<const Catalog> Database::catalog() const { return engine_->coordinator.snapshot()->catalog; }

bool Database::takes_writes() const { return !engine_->refusal(); }

void Database::change_catalog(const CatalogChange& change) {
  Coordinator& coordinator = engine_->coordinator;
  const auto receipt = coordinator.change_catalog(CatalogRecord{change}, catalog()->version());
  if (!receipt) throw Error(sqlstate::kInternalError, "a session changed the catalog meanwhile");
  coordinator.log().wait_until_durable(receipt->position);
}

}  // namespace freshet
