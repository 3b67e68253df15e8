#pragma once

// Members and enumerators here are stored by position: add at the end.

#include <optional>
#include <string>
#include <vector>

#include "catalog/namespace.h"
#include "plan/node.h"

namespace freshet {

enum class RelationKind : uint8_t {
  Stream,
  Table,
  View,
  MaterializedView,  ///< Differs from View in name alone.
  System,            ///< Its rows are made when it is read. Never stored, and no input of a view.
  NamedQuery,        ///< A view with materialized = false. It has no rows: its definition is bound where it is read.
  Sink,              ///< A view whose changes leave for its outbox after each epoch. Nothing can read it.
};

/// "stream", "materialized view" and so on.
std::string_view kind_name(RelationKind kind);

enum class LateRows : uint8_t { SideOutput, Drop, Error, Accept };  // No version of a table is late.

/// A stream's WATERMARK clause and the options that go with it. Durations are microseconds.
struct EventTime {
  uint32_t column = 0;  ///< A timestamp of either kind, NOT NULL.
  int64_t delay = 0;
  int64_t allowed_lateness = 0;
  int64_t max_future = 0;
  LateRows late_rows = LateRows::SideOutput;
  RelationId late_stream = 0;           ///< With SideOutput: a stream with the same columns and no watermark.
  std::optional<int64_t> idle_timeout;  ///< After this much silence, the watermark advances with the clock.

  /// Where the horizon stood when `allowed_lateness` was last raised.
  int64_t least_horizon = kTimeMinusInfinity;

  int64_t horizon_at(int64_t watermark) const;

  void fields(auto& archive) {
    archive(column, delay, allowed_lateness, max_future, late_rows, late_stream, idle_timeout, least_horizon);
  }
};

/// What a stream keeps for SELECT and for new views.
struct Retention {
  int64_t micros = 7 * kMicrosPerDay;
  int64_t bytes = int64_t{10} << 30;

  bool keeps_nothing() const { return micros == 0 || bytes == 0; }
  void fields(auto& archive) { archive(micros, bytes); }
};

struct Option {
  std::string name;
  std::string value;

  void fields(auto& archive) { archive(name, value); }
};

/// What ties a source or sink to another system.
struct ConnectorLink {
  std::string name;
  std::vector<Option> options;  ///< Those that are the connector's to understand.

  /// 32 random hex digits, for the names of what it keeps in the other system. Made at CREATE.
  std::string identity;
  bool paused = false;

  /// Progress counts only if it was made in this generation. RESET starts a new one, from `start`, and so does RESUME
  /// of a sink.
  uint32_t generation = 0;
  std::string start;

  void fields(auto& archive) { archive(name, options, identity, paused, generation, start); }
};

/// A sink's columns are those of its input, then those of `partition_by`, and then perhaps one that orders its rows.
struct SinkRules {
  RelationId input = 0;
  RelationId outbox = 0;  ///< Names its state, and is in no catalog.
  std::vector<uint32_t> key;
  uint32_t routing_columns = 0;
  bool snapshot = true;  ///< It starts with the rows that its input has.
  int64_t spool_bytes = int64_t{10} << 30;

  void fields(auto& archive) { archive(input, outbox, key, routing_columns, snapshot, spool_bytes); }
};

/// How a column gets a value that the writer does not give.
struct ColumnRule {
  std::optional<plan::Expr> default_value;
  std::optional<plan::Expr> generated;  ///< Over the relation's columns that are not generated.
  std::string text;                     ///< Of whichever there is, as in the definition.
  std::string metadata;                 ///< What METADATA FROM names.

  /// Of a column that ALTER added: the constant that it holds in rows which were written without it.
  std::optional<plan::Expr> backfill;

  void fields(auto& archive) { archive(default_value, generated, text, metadata, backfill); }
};

/// A second order in which the rows of a table or view can be found.
struct Index {
  std::string name;
  std::vector<uint32_t> columns;
  bool unique = false;  ///< Among rows with no NULL in these columns.

  RelationId id = 0;        ///< From the same sequence as those of relations.
  bool constraint = false;  ///< Made by UNIQUE in CREATE TABLE, and so not dropped by itself.
  std::string comment;

  void fields(auto& archive) { archive(name, columns, unique, id, constraint, comment); }
};

/// No row may make the condition false.
struct Check {
  std::string name;
  plan::Expr condition;  ///< Over the relation's visible columns.
  std::string text;      ///< Of the condition, as in the definition.
  RelationId id = 0;

  void fields(auto& archive) { archive(name, condition, text, id); }
};

/// What a name in a stored definition means, whatever the search path of its reader.
struct BoundName {
  std::string schema;  ///< As written, so it may be empty.
  std::string name;
  RelationId id = 0;

  /// Set once the relation has gained columns: the definition sees only so many of them.
  std::optional<uint32_t> columns;

  void fields(auto& archive) { archive(schema, name, id, columns); }
};

/// What is known of a view or sink only while it is being built. Nothing can read it until then.
struct Build {
  /// The view whose place it is to take. Until then it has a name and an id of its own.
  std::optional<RelationId> replaces;
  bool needs_history = false;  ///< It is refused if rows that bear on its result have expired.
  std::optional<int64_t> rows_per_second;
  bool in_background = false;  ///< Otherwise the record that adds it also fills it.
  bool continues = false;      ///< It keeps the rows of the append-only view that it replaces, and adds to them.

  void fields(auto& archive) { archive(replaces, needs_history, rows_per_second, in_background, continues); }
};

/// How an append-only view knows a row again that it showed before its query was replaced.
struct Seam {
  uint32_t width = 0;  ///< The columns that it had then.
  uint32_t time = 0;   ///< One of those, with a frontier.

  void fields(auto& archive) { archive(width, time); }
};

/// The definition of a stream, table or view. It never changes once it is in a catalog: ALTER, GRANT, CREATE INDEX and
/// the like put a changed copy in its place.
struct Relation {
  RelationId id = 0;
  RelationKind kind = RelationKind::Table;
  std::string schema_name{kPublicSchema};
  std::string name;
  std::string definition;  ///< The CREATE statement as it was typed, but for what has been renamed since.

  /// The first `visible_columns` are the user's. A table with no primary key has one more, a bigint that the engine
  /// numbers its rows in; a view may have more for its ORDER BY.
  Schema columns;
  uint32_t visible_columns = 0;
  std::vector<ColumnRule> rules;  ///< Streams and tables: one for each visible column.

  /// The columns that stored rows are ordered and found by: a table's primary key or row number, or a unique key of a
  /// view that is not append-only. Otherwise empty.
  std::vector<uint32_t> key;
  std::vector<Index> indexes;
  std::string key_name;       ///< Of a table's primary key constraint.
  std::vector<Check> checks;  ///< By name, which is the order in which they are tested.

  /// The functions that the definition calls and the relations that it names, but not what those use in turn.
  std::vector<RelationId> uses;

  std::optional<EventTime> event_time;
  Retention retention;
  std::optional<RelationId> late_rows_of;  ///< Set on `<name>_late`, which comes and goes with that stream.
  std::optional<ConnectorLink> connector;

  std::optional<plan::Node> query;       ///< Views and sinks. Gives `columns`.
  std::vector<plan::SortKey> order;      ///< A view's ORDER BY.
  bool fail_on_error = false;            ///< A view's on_error = 'fail'.
  std::optional<int64_t> state_ttl;      ///< A view's operators forget keys that no row has touched for this long.
  std::optional<int64_t> row_retention;  ///< A view drops its rows this long after they became final.

  /// A hidden bigint that grows with arrival. Every stream has it last, and a view has it where it passes through.
  std::optional<uint32_t> arrival;
  /// A column that is PROCTIME(): the clock at the row's commit. Its frontier is the clock.
  std::optional<uint32_t> processing_time;

  /// A versioned table holds the latest row of each key, and names a hidden stream that has every version: the table's
  /// visible columns, a boolean that is true where the key ends, and the arrival. That stream has the event time. When
  /// it is read from its start, the table's rows come first, since their own versions may have expired.
  std::optional<RelationId> versions;
  std::optional<RelationId> versions_of;

  std::vector<BoundName> bound_names;

  /// A stream of versions is reached only through its table, whose permissions count.
  Permissions permissions;
  std::string comment;                       ///< Empty if there is none, here and elsewhere.
  std::vector<std::string> column_comments;  ///< By position. May be shorter than `columns`.

  RelationId key_id = 0;  ///< Of the index named `key_name`.
  std::string key_comment;

  std::optional<SinkRules> sink;

  std::optional<Build> build;
  /// Of a view that has been replaced: the id under which its query was built, and which still names its state.
  std::optional<RelationId> built_as;
  std::optional<Seam> seam;

  /// The roles, beside its owner, whose quotas it counts against: those that made it, or gave it away.
  std::vector<RoleId> payers;
  /// Why a view or sink is no longer maintained, and has no rows. Empty while it is.
  std::string stopped;

  bool is_view() const { return kind == RelationKind::View || kind == RelationKind::MaterializedView; }
  bool is_stored() const { return kind != RelationKind::System && kind != RelationKind::NamedQuery; }
  bool is_fed() const { return connector && !sink; }
  bool has_row_number() const { return kind == RelationKind::Table && columns.size() > visible_columns; }

  void fields(auto& archive) {
    archive(id, kind, schema_name, name, definition, columns, visible_columns, rules, key, event_time, retention,
            late_rows_of, connector, query, order, fail_on_error, indexes, key_name, checks, uses, state_ttl,
            row_retention, arrival, processing_time, versions, versions_of, bound_names, permissions, comment,
            column_comments, key_id, key_comment, sink, build, built_as, seam, payers, stopped);
  }
};

}  // namespace freshet
