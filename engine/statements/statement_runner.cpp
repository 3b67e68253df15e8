#include "engine/statements/statement_runner.h"

#include <fmt/core.h>

#include "engine/access/authorize.h"
#include "engine/portals/results.h"
#include "engine/statements/backup.h"
#include "engine/statements/copy.h"
#include "engine/statements/definitions.h"
#include "engine/statements/explain_analyze.h"
#include "engine/statements/session_statements.h"
#include "engine/subscriptions/subscribe.h"
#include "engine/writes/modification.h"
#include "planner/planner.h"

namespace freshet {
namespace {

class StatementRunner {
 public:
  explicit StatementRunner(const Invocation& invocation) : invocation_(invocation), session_(invocation.session) {}

  Started operator()(const planned::Select& select) {
    return {"SELECT", query_rows(invocation_, select, invocation_.may_suspend), true};
  }

  Started operator()(const planned::Insert& insert) { return write("INSERT", "INSERT 0", insert); }
  Started operator()(const planned::Update& update) { return write("UPDATE", "UPDATE", update); }
  Started operator()(const planned::Delete& deletion) { return write("DELETE", "DELETE", deletion); }

  Started operator()(const planned::Truncate& truncate) {
    invocation_.require_writable("TRUNCATE TABLE");
    for (const planned::Delete& deletion : truncate.tables) run_write(execution(), deletion);
    return {.tag = "TRUNCATE TABLE", .repeatable = true};
  }

  Started operator()(const planned::CopyFrom& copy) {
    invocation_.require_writable("COPY FROM");
    return {fmt::format("COPY {}", run_copy_from(execution(), copy))};
  }

  Started operator()(const planned::CopyTo& copy) {
    Execution& reading = execution();
    CopyOut out(invocation_.client, copy.format, copy.rows.schema);
    const uint64_t rows = reading.run(copy.rows, [&](const Batch& batch) { out.write(batch); });
    out.finish();
    return {fmt::format("COPY {}", rows)};
  }

  Started operator()(const planned::Subscribe& subscribe) {
    std::unique_ptr<RowStream> changes = open_subscription(invocation_, subscribe);
    if (!subscribe.copy) return {"SUBSCRIBE", std::move(changes)};
    return {"COPY", copied_rows(invocation_.client, *subscribe.copy, subscribe.columns, std::move(changes)), true};
  }

  Started operator()(const planned::CreateTableAs& create) {
    invocation_.require_writable("CREATE TABLE AS");
    const Relation& table = create.table;
    Spool rows(session_.engine.files, table.columns);
    uint64_t bytes = 0;
    const uint64_t count = execution().run(create.rows, [&](const Batch& batch) {
      Arena arena;
      rows.add(with_row_numbers(session_.engine, table, batch, arena));
      bytes += rows.pieces().back().bytes.size() + rows.pieces().back().size;
      execution().admit(table, batch.size, bytes);
    });
    const CatalogRecord record{.change = {.relations = {table}}, .writes = {{table.id, rows.pieces()}}};
    if (!invocation_.change_catalog(record, "CREATE TABLE", table.name)) return {};
    return {fmt::format("SELECT {}", count)};
  }

  Started operator()(const planned::AdvanceWatermark& advance) {
    invocation_.require_writable("ADVANCE WATERMARK");
    if (advance.time < invocation_.latest->state(advance.target->id).stream.status.watermark) {
      session_.notices.push_back({.message = "the watermark of \"" + advance.target->name + "\" is already later",
                                  .hint = "A watermark never moves back."});
    }
    int64_t& watermark = invocation_.transaction().held(advance.target).watermark;
    watermark = std::max(watermark, advance.time);
    return {advance.target->versions_of ? "ALTER TABLE" : "ALTER STREAM"};
  }

  Started operator()(const planned::Explain& explanation) {
    PlanNotes notes;
    if (explanation.analyze) {
      notes = explanation.view ? analyze_view(*explanation.view, *invocation_.latest)
                               : analyze_query(explanation.rows, execution());
    }
    std::vector<std::string> paragraphs =
        explain(explanation.rows, invocation_.catalog(), explanation.view.has_value(), notes.of_nodes);
    paragraphs.push_back(std::move(notes.summary));
    if (explanation.llvm) {
      for (const std::string& kernel : execution().query.print_kernels(explanation.rows)) {
        paragraphs.push_back("\n" + kernel);
      }
    }
    std::vector<std::string_view> lines;
    for (std::string_view rest : paragraphs) {
      while (!rest.empty()) {
        lines.push_back(rest.substr(0, rest.find('\n')));
        rest.remove_prefix(std::min(rest.size(), lines.back().size() + 1));
      }
    }
    return {"EXPLAIN", text_rows(1, lines)};
  }

  Started operator()(const planned::TransactionControl& control) { return {session_.block.control(control)}; }

  Started operator()(const planned::Checkpoint& /*checkpoint*/) {
    session_.engine.checkpointer.checkpoint([&] { session_.interrupts.check(); });
    return {"CHECKPOINT"};
  }

  /// The rest have files of their own, and give either a Tag or a Started.
  Started operator()(const auto& statement) { return Started{run(invocation_, statement)}; }

 private:
  Execution& execution() {
    if (!execution_) {
      execution_.emplace(session_, invocation_.transaction(), session_.crew, invocation_.latest,
                         invocation_.parameters);
      execution_->check_views(invocation_.plan->views);
    }
    return *execution_;
  }

  Started write(std::string_view command, std::string_view tag, const auto& statement) {
    invocation_.require_writable(command);
    Modification::Outcome outcome = run_write(execution(), statement);
    if (outcome.returned) return {std::string(tag), spooled_rows(std::move(outcome.returned)), true, true};
    return {.tag = fmt::format("{} {}", tag, outcome.rows), .repeatable = true};
  }

  const Invocation& invocation_;
  SessionState& session_;
  std::optional<Execution> execution_;
};

}  // namespace

Started start_statement(const Invocation& invocation) {
  SessionState& session = invocation.session;
  const planned::Statement& statement = invocation.plan->statement;
  authorize(statement, invocation.catalog(), *session.facts(invocation.catalog()));
  session.block.current();  // So that a rollback undoes even a SET.
  const auto earlier_notices = std::ssize(session.notices);
  try {
    Started started = std::visit(StatementRunner(invocation), statement.action);
    if (started.tag) {
      session.notices.insert(session.notices.begin() + earlier_notices, statement.notices.begin(),
                             statement.notices.end());
    }
    return started;
  } catch (Error& error) {
    withhold_rows(error, statement, invocation.catalog(), *session.facts(invocation.catalog()));
    throw;
  }
}

}  // namespace freshet
