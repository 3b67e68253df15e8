#include "planner/expressions/expression_binder.h"
#include "planner/statements/relations.h"
#include "planner/statements/statements.h"

namespace freshet::planner {
namespace {

using planned::TransactionControl;
using Isolation = TransactionControl::Isolation;

TransactionControl action_and_tag(ast::TransactionControl::Action action) {
  using enum ast::TransactionControl::Action;
  using Planned = TransactionControl::Action;
  switch (action) {
    case Begin:
      return {Planned::Begin, "BEGIN"};
    case Start:
      return {Planned::Begin, "START TRANSACTION"};
    case Commit:
      return {Planned::Commit, "COMMIT"};
    case Rollback:
      return {Planned::Rollback, "ROLLBACK"};
    case Savepoint:
      return {Planned::Savepoint, "SAVEPOINT"};
    case Release:
      return {Planned::Release, "RELEASE"};
    case RollbackTo:
      return {Planned::RollbackTo, "ROLLBACK"};
    case SetMode:
      return {Planned::SetMode, "SET"};
    case SetSessionMode:
      break;
  }
  return {Planned::SetSessionMode, "SET"};
}

}  // namespace

planned::AdvanceWatermark plan_action(Context& context, const ast::AdvanceWatermark& syntax) {
  const size_t position = syntax.name.position;
  const RelationPtr named = context.relation(syntax.name);
  const RelationPtr target = named->versions ? context.catalog.find(*named->versions) : named;
  if (!target->event_time) {
    throw error_at(position, sqlstate::kObjectNotInPrerequisiteState, "{} \"{}\" has no WATERMARK clause{}",
                   kind_name(target->kind), target->name, target->processing_time ? " on an event time" : "");
  }
  check_kind(*named, relation_kind(syntax.kind, position), "ALTER", position);
  const TypeId type = target->columns[target->event_time->column].type.id;
  return {target, bind_constant(context, syntax.time, type, "ADVANCE WATERMARK").as<int64_t>()};
}

TransactionControl plan_action(Context&, const ast::TransactionControl& syntax) {
  using enum ast::TransactionControl::Isolation;
  if (syntax.isolation == Serializable) throw unsupported("SERIALIZABLE", "Use REPEATABLE READ or READ COMMITTED.");
  TransactionControl control = action_and_tag(syntax.action);
  control.savepoint = syntax.savepoint;
  control.read_only = syntax.read_only;
  if (syntax.isolation == ReadUncommitted) control.isolation = Isolation::ReadUncommitted;
  if (syntax.isolation == ReadCommitted) control.isolation = Isolation::ReadCommitted;
  if (syntax.isolation == RepeatableRead) control.isolation = Isolation::RepeatableRead;
  return control;
}

planned::SetSetting plan_action(Context&, const ast::SetSetting& syntax) {
  return {syntax.name.text, syntax.value, syntax.local, syntax.reset ? "RESET" : "SET"};
}

planned::ShowSetting plan_action(Context&, const ast::ShowSetting& syntax) { return {syntax.name.text}; }
planned::Checkpoint plan_action(Context&, const ast::Checkpoint&) { return {}; }
planned::Backup plan_action(Context&, const ast::Backup& syntax) { return {syntax.folder}; }
planned::Unlisten plan_action(Context&, const ast::Unlisten&) { return {}; }

planned::Discard plan_action(Context&, const ast::Discard& syntax) {
  switch (syntax.kind) {
    case ast::Discard::Kind::Plans:
      return {.tag = "DISCARD PLANS"};
    case ast::Discard::Kind::Sequences:
      return {.tag = "DISCARD SEQUENCES"};
    case ast::Discard::Kind::Temporary:
      return {.tag = "DISCARD TEMP"};
    case ast::Discard::Kind::All:
      break;
  }
  return {.all = true, .tag = "DISCARD ALL"};
}

}  // namespace freshet::planner
