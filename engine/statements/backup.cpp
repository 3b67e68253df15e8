#include "engine/statements/backup.h"

#include "common/logging.h"
#include "engine/connectors/restored_sinks.h"
#include "storage/pinned_files.h"

namespace freshet {

Tag run(const Invocation& invocation, const planned::Backup& statement) {
  Engine& engine = invocation.engine();
  const auto interrupt = [&] { invocation.session.interrupts.check(); };
  FolderCopy copy(engine.folder, statement.folder);

  Checkpointer::Written checkpoint;  // Keeps its row files from being deleted.
  std::unique_ptr<PinnedFiles> store;
  std::string manifest;
  engine.checkpointer.with_checkpoint(interrupt, [&](const Checkpointer::Written& written) {
    checkpoint = written;
    manifest = engine.store.manifest().value();
    store = engine.store.pin_files();
  });

  for (const PinnedFiles::Item& file : store->items()) {
    if (file.contents.empty()) {
      copy.add(file.path, file.bytes, interrupt);
    } else {
      copy.add_contents(file.path, file.contents);
    }
  }
  store.reset();
  for (const RowFilePtr& file : checkpoint.files) copy.add(file->path(), std::nullopt, interrupt);
  RestoredSinks(engine.folder).add_to(copy, manifest);
  Log::create(copy.place_of(engine.folder.log()), checkpoint.position);
  interrupt();
  copy.finish();
  logging::info("backup written", {{"folder", statement.folder}, {"epoch", checkpoint.position}});
  return "BACKUP";
}

}  // namespace freshet
