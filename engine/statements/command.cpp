#include "engine/statements/command.h"

#include <algorithm>

#include "engine/portals/portals.h"
#include "engine/portals/prepared_statements.h"
#include "engine/sessions/session_state.h"
#include "parser/parser.h"

namespace freshet {
namespace {

/// Those that clients repeat, and whose plans hold nothing of one session.
bool is_worth_caching(const Plan& plan) {
  using namespace planned;
  return plan.is<Select, Insert, Update, Delete, TransactionControl, Fetch, CloseCursor, ShowSetting, Discard>();
}

void check_databases(const ast::Statement& statement, const SessionFacts& session) {
  for (const ast::Identifier& database : statement.databases) {
    if (database.text == session.database) continue;
    throw Error(sqlstate::kFeatureNotSupported, "cross-database references are not implemented")
        .with_hint("This session's database is \"" + session.database + "\".")
        .at(database.position);
  }
}

}  // namespace

SqlText::SqlText(std::string_view sql) : sql_(sql) {}

SqlText::~SqlText() = default;

const std::optional<Fingerprint>& SqlText::fingerprint() {
  if (!std::exchange(scanned_, true)) fingerprint_ = freshet::fingerprint(sql_);
  return fingerprint_;
}

const std::vector<ast::Statement>& SqlText::statements() {
  if (statements_ == nullptr) statements_ = std::make_unique<const std::vector<ast::Statement>>(parse(sql_));
  return *statements_;
}

std::vector<CommandPtr> Command::split(SessionState& session, const SqlTextPtr& text, const DeclaredTypes& declared) {
  const std::shared_ptr<const Catalog> catalog = session.engine.coordinator.snapshot()->catalog;
  auto whole = std::make_shared<Command>(text, nullptr, declared);
  whole->facts_ = session.facts(*catalog);
  whole->plan_ = whole->find_cached(session, *catalog, *whole->facts_);
  if (whole->plan_ != nullptr || text->statements().size() == 1) return {std::move(whole)};

  std::vector<CommandPtr> commands;
  for (const ast::Statement& statement : text->statements()) {
    commands.push_back(std::make_shared<Command>(text, &statement, declared));
  }
  return commands;
}

void Command::prepare(SessionState& session) {
  if (is_planned_early()) {
    const PlanPtr& first = plan(session, *session.engine.coordinator.snapshot()->catalog);
    if (declared_ && *declared_ != first->statement.parameter_types) {
      declared_ = first->statement.parameter_types;
      key_.reset();
    }
  } else if (declared_) {
    std::ranges::replace(*declared_, TypeId::Unknown, TypeId::Text);
  }
  prepared_ = true;
}

std::span<const TypeId> Command::parameter_types() const {
  return declared_ ? std::span<const TypeId>(*declared_) : std::span<const TypeId>();
}

ResultColumnsPtr Command::columns(SessionState& session, const Catalog& catalog) {
  if (!is_planned_early()) return nullptr;
  const Plan& planned = *plan(session, catalog);
  if (const auto* fetch = planned.as<planned::Fetch>()) {
    const PortalPtr cursor = fetch->move ? nullptr : session.portals->find(fetch->cursor);
    return cursor != nullptr ? cursor->columns() : nullptr;
  }
  if (const auto* execute = planned.as<planned::Execute>()) {
    const CommandPtr command = session.prepared->to_execute(execute->name);
    return command != nullptr ? command->columns(session, catalog) : nullptr;
  }
  return planned.is<planned::DeclareCursor>() ? nullptr : planned.columns;
}

const PlanPtr& Command::plan(SessionState& session, const Catalog& catalog) {
  const std::shared_ptr<const SessionFacts>& facts = session.facts(catalog);
  if (plan_ != nullptr && plan_->catalog_version == catalog.version() && facts_ == facts) return plan_;
  PlanPtr fresh = find_cached(session, catalog, *facts);
  if (fresh == nullptr) fresh = make_plan(session, catalog, *facts);
  const bool described = prepared_ && plan_ != nullptr && !plan_->is<planned::DeclareCursor>();
  if (described && !same_result(plan_->columns, fresh->columns)) throw result_has_changed();
  facts_ = facts;
  return plan_ = std::move(fresh);
}

std::span<const Value> Command::parameters(const Plan& plan, std::span<const Value> arguments,
                                           std::vector<Value>& storage) {
  if (plan.statement.parameters.empty()) return arguments;
  return storage = parameter_values(plan.statement, text_->fingerprint().value(), facts_->time_zone);
}

void Command::check_not_aborted(const SessionState& session) {
  if (session.block.status() != TransactionStatus::Failed) return;
  if (plan_ != nullptr ? plan_->is<planned::TransactionControl>() : is_any_of<ast::TransactionControl>(syntax()))
    return;
  throw transaction_is_aborted();
}

const std::string* Command::fetched_cursor() const {
  const auto* fetch = plan_ != nullptr ? plan_->as<planned::Fetch>() : nullptr;
  return fetch != nullptr ? &fetch->cursor : nullptr;
}

const ast::Statement& Command::syntax() {
  if (syntax_ == nullptr) syntax_ = &text_->statements().front();
  return *syntax_;
}

bool Command::is_planned_early() {
  if (syntax_ == nullptr && plan_ != nullptr) return true;  // It came from the cache.
  using namespace ast;
  return is_any_of<Query, Insert, Update, Delete, Explain, ShowRelations, ShowCreate, ShowSetting, Subscribe,
                   DeclareCursor, Fetch, Execute>(syntax());
}

const Fingerprint* Command::cache_key() {
  if (!alone_ || text_->sql().size() > StatementCache::kMaxTextBytes) return nullptr;
  if (!declared_)
    return text_->fingerprint() && !text_->fingerprint()->holds_password ? &*text_->fingerprint() : nullptr;
  if (!key_) {
    // No literal is lifted, so the key is the very text. No fingerprint's shape has these two bytes.
    std::string& shape = key_.emplace().shape;
    shape.reserve(text_->sql().size() + 2 + declared_->size());
    shape.append(text_->sql()).append({'\0', '$'});
    for (const TypeId type : *declared_) shape += static_cast<char>(type);
  }
  return &*key_;
}

PlanPtr Command::find_cached(SessionState& session, const Catalog& catalog, const SessionFacts& facts) {
  const Fingerprint* key = cache_key();
  return key != nullptr ? session.engine.plans.find(*key, catalog.version(), facts) : nullptr;
}

PlanPtr Command::make_plan(SessionState& session, const Catalog& catalog, const SessionFacts& facts) {
  check_databases(syntax(), facts);
  auto plan = std::make_shared<const Plan>(plan_statement(syntax(), text_->sql(), catalog, facts, declared_), catalog);
  if (const Fingerprint* key = cache_key(); key != nullptr && is_worth_caching(*plan)) {
    session.engine.plans.add(*key, facts, plan);
  }
  return plan;
}

}  // namespace freshet
