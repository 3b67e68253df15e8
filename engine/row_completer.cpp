#include "engine/row_completer.h"

namespace freshet {

RowCompleter::RowCompleter(codegen::Compiler& compiler, const Relation& target, const Schema& fields,
                           const std::vector<plan::Project>& stages)
    : checker_(compiler, target) {
  if (!stages.empty()) completion_.emplace(compiler, fields, stages);
}

std::optional<RowError> RowCompleter::complete(Batch& batch, int64_t now, Arena& arena) const {
  if (completion_) {
    if (auto failure = completion_->apply(batch, now, arena)) return failure;
  }
  return checker_.find_violation(batch, now);
}

}  // namespace freshet
