#pragma once

// The results that statements give, as streams.

#include <memory>
#include <string>
#include <vector>

#include "engine/portals/row_reader.h"
#include "engine/statements/invocation.h"
#include "engine/writes/spool.h"

namespace freshet {

/// A query of the invocation's plan. It sees the database as it is now, whenever its rows are read, and does only as
/// much work as the rows that are read need.
std::unique_ptr<RowStream> query_rows(const Invocation& invocation, const planned::Select& select, bool may_suspend);

std::unique_ptr<RowStream> spooled_rows(std::unique_ptr<Spool> spool);

/// `cells` holds one row after another.
std::unique_ptr<RowStream> text_rows(size_t columns, const std::vector<std::string_view>& cells);

/// The next rows of a cursor, or with no `count` all. Where the cursor has to wait, they end unless there were none.
std::unique_ptr<RowStream> fetched_rows(std::shared_ptr<RowReader> cursor, std::optional<uint64_t> count);

/// The same rows, which go to the client as COPY data when they are read.
std::unique_ptr<RowStream> copied_rows(Client& client, const CopyFormat& format, const Schema& columns,
                                       std::unique_ptr<RowStream> rows);

}  // namespace freshet
