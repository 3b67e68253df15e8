#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/statements/plan.h"
#include "parser/fingerprint.h"
#include "planner/planner.h"

namespace freshet {

class SessionState;

/// The SQL of one message. It is scanned and parsed only as far as someone asks.
class SqlText {
 public:
  explicit SqlText(std::string_view sql);
  ~SqlText();

  const std::string& sql() const { return sql_; }
  const std::optional<Fingerprint>& fingerprint();
  const std::vector<ast::Statement>& statements();

 private:
  std::string sql_;
  bool scanned_ = false;
  std::optional<Fingerprint> fingerprint_;
  std::unique_ptr<const std::vector<ast::Statement>> statements_;
};

using SqlTextPtr = std::shared_ptr<SqlText>;

/// One statement of a text, with a plan that it makes again whenever the catalog or the session's facts have changed.
/// One whose plan comes from the statement cache is never parsed.
class Command {
 public:
  /// The statements of a text, in order.
  static std::vector<std::shared_ptr<Command>> split(SessionState& session, const SqlTextPtr& text,
                                                     const DeclaredTypes& declared);

  /// `syntax` lies in the tree of `text`, or is null for the only statement there.
  Command(SqlTextPtr text, const ast::Statement* syntax, DeclaredTypes declared)
      : text_(std::move(text)), syntax_(syntax), declared_(std::move(declared)) {}

  const SqlTextPtr& text() const { return text_; }

  /// Settles the types of the parameters and the columns of the result, for all later plans. A statement that has
  /// neither is not planned until it runs, since it may name what earlier ones have yet to create.
  void prepare(SessionState& session);

  /// Once prepared.
  std::span<const TypeId> parameter_types() const;

  /// Null if it returns no rows.
  ResultColumnsPtr columns(SessionState& session, const Catalog& catalog);

  const PlanPtr& plan(SessionState& session, const Catalog& catalog);

  /// What the executor takes as the parameters of `plan`: the `arguments` for $1 and so on, or else the literals of the
  /// text, which are then put in `storage`.
  std::span<const Value> parameters(const Plan& plan, std::span<const Value> arguments, std::vector<Value>& storage);

  /// Throws 25P02 in a failed transaction, unless the statement may end that.
  void check_not_aborted(const SessionState& session);

  /// These three go by the last plan, and so are for after prepare() or columns().
  bool only_reads() const {
    return plan_ != nullptr && plan_->is<planned::Select, planned::Subscribe>() && plan_->columns;
  }
  bool is_execute() const { return plan_ != nullptr && plan_->is<planned::Execute>(); }
  const std::string* fetched_cursor() const;

 private:
  const ast::Statement& syntax();
  bool is_planned_early();
  const Fingerprint* cache_key();
  PlanPtr find_cached(SessionState& session, const Catalog& catalog, const SessionFacts& facts);
  PlanPtr make_plan(SessionState& session, const Catalog& catalog, const SessionFacts& facts);

  SqlTextPtr text_;
  const ast::Statement* syntax_;
  const bool alone_ = syntax_ == nullptr;
  DeclaredTypes declared_;
  std::optional<Fingerprint> key_;  // Of a statement with declared types.
  bool prepared_ = false;
  PlanPtr plan_;
  std::shared_ptr<const SessionFacts> facts_;  // That the plan was made for.
};

using CommandPtr = std::shared_ptr<Command>;

}  // namespace freshet
