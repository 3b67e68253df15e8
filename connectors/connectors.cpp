#include "connectors/connectors.h"

#include <fmt/core.h>

#include "connectors/datagen/datagen.h"
#include "connectors/options.h"

namespace freshet {

std::unique_ptr<Source> open_source(const Relation& stream, const Schema& fields, uint64_t position) {
  ConnectorOptions options(stream.connector);
  const std::optional<std::string> name = options.take("connector");
  if (name == "datagen") return open_datagen(stream, fields, std::move(options), position);

  const std::string hint = "The only connector is 'datagen'. Other data goes in with INSERT or COPY.";
  if (!name) throw bad_option("connector", "is missing").with_hint(hint);
  for (const std::string_view known : {"kafka", "postgres-cdc", "postgres", "webhook", "file"}) {
    if (name == known) throw unsupported(fmt::format("connector \"{}\"", known), hint);
  }
  throw Error(sqlstate::kInvalidParameterValue, fmt::format("unknown connector \"{}\"", *name)).with_hint(hint);
}

}  // namespace freshet
