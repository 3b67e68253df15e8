#include "engine/statements/statement_runner.h"

#include <fmt/core.h>

#include "engine/statements/copy.h"
#include "engine/writes/modification.h"
#include "functions/text_form.h"
#include "planner/planner.h"

namespace freshet {
namespace {

using Tag = std::optional<std::string>;
using TextRow = std::vector<std::string_view>;

class StatementRunner {
 public:
  StatementRunner(SessionState& session, Client& client, std::span<const Value> parameters, const SnapshotPtr& latest)
      : session_(session),
        engine_(session.engine),
        transaction_(session.block.current()),
        client_(client),
        parameters_(parameters),
        latest_(latest) {}

  Tag operator()(const planned::Select& select) {
    if (!transaction_.has_read() && reads_clock_filter(select.rows, *latest_->catalog)) {
      transaction_.now = clock_of(*latest_);  // So that the query and the view mean the same by now().
    }
    Execution& execution = reading(select.rows);
    client_.describe(select.rows.schema);
    return fmt::format("SELECT {}", execution.run(select.rows, [&](const Batch& batch) { client_.rows(batch); }));
  }

  Tag operator()(const planned::Insert& insert) {
    if (insert.on_conflict && insert.on_conflict->update) check_views(insert.on_conflict->update->rows);
    return fmt::format("INSERT 0 {}", write("INSERT", insert));
  }

  Tag operator()(const planned::Update& update) { return fmt::format("UPDATE {}", write("UPDATE", update)); }
  Tag operator()(const planned::Delete& deletion) { return fmt::format("DELETE {}", write("DELETE", deletion)); }

  Tag operator()(const planned::Truncate& truncate) {
    for (const planned::Delete& deletion : truncate.tables) write("TRUNCATE TABLE", deletion);
    return "TRUNCATE TABLE";
  }

  Tag operator()(const planned::CopyFrom& copy) {
    require_writable("COPY FROM");
    return fmt::format("COPY {}", run_copy_from(execution(), copy));
  }

  Tag operator()(const planned::CopyTo& copy) { return fmt::format("COPY {}", run_copy_to(reading(copy.rows), copy)); }

  Tag operator()(const planned::Create& create) {
    require_writable(create.tag);
    if (create.name.empty()) return create.tag;
    for (const Relation& relation : create.relations) Sources::validate(relation);
    const CreateRecord record{.relations = create.relations, .functions = create.functions, .schemas = create.schemas};
    if (!change_catalog(record, create.tag, create.name)) return std::nullopt;
    for (const Relation& relation : create.relations) {
      if (relation.is_view()) note_missing_history(relation);
    }
    return create.tag;
  }

  Tag operator()(const planned::CreateTableAs& create) {
    require_writable("CREATE TABLE AS");
    const Relation& table = create.table;
    Spool rows(engine_.files, table.columns);
    const uint64_t count = reading(create.rows).run(create.rows, [&](const Batch& batch) {
      Arena arena;
      rows.add(with_row_numbers(engine_, table, batch, arena));
    });
    const CreateRecord record{.relations = {table}, .writes = {{table.id, rows.pieces()}}};
    if (!change_catalog(record, "CREATE TABLE", table.name)) return std::nullopt;
    return fmt::format("SELECT {}", count);
  }

  Tag operator()(const planned::Reindex& change) {
    require_writable(change.tag);
    if (change.relations.empty()) return change.tag;
    return change_catalog(ReindexRecord{change.relations}, change.tag, change.names) ? Tag(change.tag) : std::nullopt;
  }

  Tag operator()(const planned::Drop& drop) {
    require_writable(drop.tag);
    if (drop.names.empty()) return drop.tag;
    if (!change_catalog(DropRecord{drop.objects, drop.schemas}, drop.tag, drop.names)) return std::nullopt;
    for (const RelationId id : drop.objects) transaction_.forget(id);
    return drop.tag;
  }

  Tag operator()(const planned::AdvanceWatermark& advance) {
    require_writable("ADVANCE WATERMARK");
    if (advance.time < latest_->state(advance.target->id).stream.status.watermark) {
      session_.notices.push_back({.message = "the watermark of \"" + advance.target->name + "\" is already later",
                                  .hint = "A watermark never moves back."});
    }
    int64_t& watermark = transaction_.held(advance.target).watermark;
    watermark = std::max(watermark, advance.time);
    return advance.target->versions_of ? "ALTER TABLE" : "ALTER STREAM";
  }

  Tag operator()(const planned::Explain& explanation) {
    std::vector<std::string> paragraphs = explain(explanation.rows, *latest_->catalog, explanation.maintained);
    if (explanation.llvm) {
      for (const std::string& kernel : execution().query.print_kernels(explanation.rows)) {
        paragraphs.push_back("\n" + kernel);
      }
    }
    std::vector<TextRow> lines;
    for (std::string_view rest : paragraphs) {
      while (!rest.empty()) {
        lines.push_back({rest.substr(0, rest.find('\n'))});
        rest.remove_prefix(std::min(rest.size(), lines.back().front().size() + 1));
      }
    }
    send_text({"QUERY PLAN"}, lines);
    return "EXPLAIN";
  }

  Tag operator()(const planned::ShowSetting& show) {
    session_.settings.show_transaction_mode(transaction_.repeatable_read, transaction_.read_only);
    if (show.name != "all") {
      const Settings::Item item = session_.settings.get(show.name);
      send_text({item.name}, {{item.value}});
      return "SHOW";
    }
    std::vector<TextRow> rows;
    for (const Settings::Item& item : session_.settings.all())
      rows.push_back({item.name, item.value, item.description});
    send_text({"name", "setting", "description"}, rows);
    return "SHOW";
  }

  Tag operator()(const planned::SetSetting& set) {
    if (set.name == "freshet.clock") return set_clock(set);
    session_.settings.set(set.name, set.value, set.local ? Settings::Scope::Transaction : Settings::Scope::Session);
    return set.tag;
  }

  Tag operator()(const planned::TransactionControl& control) { return session_.block.control(control); }

  Tag operator()(const planned::Checkpoint& /*checkpoint*/) {
    engine_.checkpointer.checkpoint();
    return "CHECKPOINT";
  }

 private:
  Execution& execution() {
    if (!execution_) {
      execution_.emplace(engine_, transaction_, client_, session_.crew, session_.cancelled, latest_, parameters_);
    }
    return *execution_;
  }

  Tag set_clock(const planned::SetSetting& set) {
    if (!engine_.options.clock_can_be_set) {
      throw Error(sqlstate::kCantChangeRuntimeParam, "parameter \"freshet.clock\" cannot be changed")
          .with_hint("It needs a server that was started with --clock manual.");
    }
    require_writable("SET freshet.clock");
    Coordinator& coordinator = engine_.coordinator;
    const int64_t time =
        set.value ? parse_value(TypeId::TimestampTz, *set.value, client_.time_zone).as<int64_t>() : kTimeMinusInfinity;
    if (set.local || time < coordinator.now() || time > DatabaseOptions::kLatestSetTime) {
      throw Error(sqlstate::kInvalidParameterValue,
                  "the clock only moves forwards, for all sessions, and up to the year 9999")
          .with_detail("It stands at " + to_text(Value::of(TypeId::TimestampTz, coordinator.now())) + ".");
    }
    coordinator.log().wait_until_durable(coordinator.set_clock(time).position);
    if (!transaction_.has_read()) transaction_.now = time;
    return set.tag;
  }

  void check_views(const plan::Node& rows) {
    std::ranges::move(execution().check_views(rows), std::back_inserter(session_.notices));
  }

  Execution& reading(const plan::Node& rows) {
    check_views(rows);
    return execution();
  }

  /// Returns the number of rows.
  uint64_t write(std::string_view command, const auto& statement) {
    require_writable(command);
    if (statement.returning) check_views(statement.returning->rows);
    Modification::Outcome outcome = run_write(reading(statement.rows), statement);
    session_.returned = std::move(outcome.returned);
    return outcome.rows;
  }

  void require_writable(std::string_view command) const {
    if (!transaction_.read_only) return;
    throw Error(sqlstate::kReadOnlySqlTransaction,
                fmt::format("cannot execute {} in a read-only transaction", command));
  }

  bool change_catalog(const Record& record, std::string_view tag, std::string_view names) {
    const auto receipt = engine_.coordinator.change_catalog(record, latest_->catalog->version());
    if (!receipt) return false;
    session_.block.note_ddl(fmt::format("{} {}", tag, names));
    engine_.sources.follow_catalog();
    if (session_.settings.is_on("synchronous_commit")) engine_.coordinator.log().wait_until_durable(receipt->position);
    return true;
  }

  void note_missing_history(const Relation& view) {
    for (const RelationId id : plan::scanned_relations(*view.query)) {
      const uint64_t expired = latest_->state(id).stream.status.rows_expired;
      if (expired == 0) continue;
      session_.notices.push_back(
          {.message = fmt::format(R"(view "{}" starts without the first {} rows of "{}", which are no longer retained)",
                                  view.name, expired, latest_->catalog->find(id)->name),
           .hint = "Create views before the data, or give the stream a longer retention."});
    }
  }

  void send_text(const TextRow& names, const std::vector<TextRow>& rows) {
    Schema columns;
    for (const std::string_view name : names) columns.push_back({std::string(name), TypeId::Text});
    Arena arena;
    const Batch batch = Batch::allocate(columns, rows.size(), arena);
    for (size_t row = 0; row < rows.size(); ++row) {
      for (size_t i = 0; i < names.size(); ++i) batch.columns[i].as<String>()[row] = String(rows[row][i]);
    }
    client_.describe(columns);
    client_.rows(batch);
  }

  SessionState& session_;
  Engine& engine_;
  Transaction& transaction_;
  Client& client_;
  std::span<const Value> parameters_;
  const SnapshotPtr& latest_;
  std::optional<Execution> execution_;
};

}  // namespace

void SessionState::send_notices(Client& client) {
  for (const Notice& notice : std::exchange(notices, {})) {
    if (settings.shows(notice.severity)) client.notice(notice);
  }
}

void SessionState::send_returned_rows(Client& client) {
  const std::unique_ptr<Spool> rows = std::move(returned);
  if (rows == nullptr) return;
  client.describe(rows->schema());
  rows->for_each([&](const Batch& batch) { client.rows(batch); });
}

std::optional<std::string> run_statement(SessionState& session, Client& client, const planned::Statement& statement,
                                         std::span<const Value> parameters, const SnapshotPtr& latest) {
  session.returned.reset();
  const size_t earlier_notices = session.notices.size();
  Tag tag = std::visit(StatementRunner(session, client, parameters, latest), statement.action);
  if (tag) {
    const auto place = session.notices.begin() + static_cast<ptrdiff_t>(earlier_notices);
    session.notices.insert(place, statement.notices.begin(), statement.notices.end());
  }
  return tag;
}

}  // namespace freshet
