#include "engine/statements/execution.h"

#include <fmt/core.h>

#include "engine/system_relations.h"
#include "executor/rows.h"

namespace freshet {

uint64_t Execution::run(const plan::Node& root, const std::function<void(const Batch&)>& consume) {
  uint64_t rows = 0;
  query.run(root, *this, [&](const Batch& weighted) {
    repeat_by_weight(weighted, [&](const Batch& batch) {
      check_cancelled();
      rows += batch.size;
      consume(batch);
    });
  });
  return rows;
}

std::vector<Notice> Execution::check_views(const plan::Node& root) const {
  std::vector<Notice> warnings;
  for (const RelationPtr& view : upstream_relations(root, catalog())) {
    if (!view->is_view()) continue;
    for_each_error(committed(*view), [&](const std::vector<Value>& error) {
      const auto text = [&](size_t column) { return error[column].as<String>().view(); };
      const std::string hint = "freshet.view_errors lists the rows.";
      if (view->fail_on_error) {
        throw Error(text(0), fmt::format("a row failed in view \"{}\": {}", view->name, text(1)))
            .with_detail(fmt::format("The input was {}.", text(2)))
            .with_hint(hint);
      }
      warnings.push_back({Notice::Severity::Warning, sqlstate::kWarning,
                          fmt::format("view \"{}\" leaves out rows that failed: {}", view->name, text(1)), hint});
      return false;
    });
  }
  return warnings;
}

const RelationState& Execution::committed(const Relation& relation) const {
  if (moment_ == latest_ || moment_->catalog->find(relation.id) != nullptr) return moment_->state(relation.id);
  if (relation.is_view()) {
    throw Error(sqlstate::kSerializationFailure,
                "view \"" + relation.name + "\" was created after the moment that this transaction reads")
        .with_hint("Read it in a new transaction.");
  }
  static const RelationState empty{.rows = {OrderedTable()}};
  return empty;
}

void Execution::check_cancelled() const {
  if (cancelled_) throw Error(sqlstate::kQueryCanceled, "canceling statement due to user request");
}

void Execution::read(const Relation& relation, const RowRequest& request, const BatchConsumer& consume) {
  const BatchConsumer watchful = [&](const Batch& batch) {
    check_cancelled();
    return consume(batch);
  };
  const Transaction::Held* own = transaction.find_held(relation.id);
  if (relation.kind == RelationKind::System) {
    read_system_relation(relation, *moment_, watchful);
  } else if (relation.kind != RelationKind::Stream) {
    read_rows(relation, committed(relation).rows, own != nullptr ? own->changes : OrderedTable(), request, watchful);
  } else if (read_pieces(relation.columns, committed(relation).stream.pieces(), request, watchful) && own != nullptr) {
    read_pieces(relation.columns, own->pieces, request, watchful);
  }
}

}  // namespace freshet
