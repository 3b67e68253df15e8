#pragma once

// Statements as written.

#include "parser/ast_access.h"
#include "parser/ast_expr.h"
#include "parser/ast_option.h"
#include "parser/ast_query.h"
#include "parser/ast_session.h"

namespace freshet::ast {

/// NOT NULL and the like, after a column or by itself.
struct Constraint {
  enum class Kind : uint8_t { NotNull, Null, Default, Generated, PrimaryKey, Unique, Check, Metadata };

  Kind kind = Kind::NotNull;
  std::string name;                 ///< From CONSTRAINT name; else empty.
  std::vector<Identifier> columns;  ///< Of a PrimaryKey or Unique that stands by itself.
  ExprPtr expr;                     ///< Of Default, Generated and Check.
  std::string text;                 ///< Of `expr`, as typed. Of Metadata, what FROM names, if anything.
  size_t position = 0;
};

struct ColumnDefinition {
  Identifier name;
  std::optional<TypeName> type;  ///< Left out only in `name AS expr`, which has a Generated constraint.
  std::vector<Constraint> constraints;
};

/// `WATERMARK FOR column AS expr`
struct Watermark {
  Identifier column;
  Expr expr;
  size_t position = 0;
};

enum class ObjectKind : uint8_t { Stream, Table, View, MaterializedView, Index, Sink };

/// CREATE STREAM or CREATE TABLE.
struct CreateRelation {
  ObjectKind kind = ObjectKind::Table;
  QualifiedName name;
  bool if_not_exists = false;
  std::vector<ColumnDefinition> columns;
  std::vector<Constraint> constraints;
  std::optional<Watermark> watermark;
  std::vector<Option> options;
};

struct CreateTableAs {
  QualifiedName name;
  bool if_not_exists = false;
  std::vector<Identifier> columns;
  std::vector<Option> options;
  QueryPtr query;
  bool with_data = true;
};

enum class Emit : uint8_t { Changes, OnWindowClose, Final };

struct CreateView {
  QualifiedName name;
  bool or_replace = false;
  bool materialized = false;
  bool if_not_exists = false;
  std::vector<Identifier> columns;
  std::vector<Option> options;
  QueryPtr query;
  size_t query_begin = 0;  ///< The text of the query, without EMIT.
  size_t query_end = 0;
  Emit emit = Emit::Changes;
  size_t emit_position = 0;
};

struct CreateSink {
  QualifiedName name;
  bool if_not_exists = false;
  QualifiedName input;
  std::vector<Option> options;
};

struct CreateIndex {
  std::optional<Identifier> name;
  bool unique = false;
  bool if_not_exists = false;
  QualifiedName relation;
  std::optional<Identifier> method;
  std::vector<SortKey> keys;
  ExprPtr where;
};

struct Drop {
  ObjectKind kind = ObjectKind::Table;
  std::vector<QualifiedName> names;
  bool if_exists = false;
  bool cascade = false;
};

struct CreateSchema {
  Identifier name;  ///< Empty in CREATE SCHEMA AUTHORIZATION role, which names it after the role.
  bool if_not_exists = false;
  std::optional<RoleName> owner;
};

struct DropSchema {
  std::vector<Identifier> names;
  bool if_exists = false;
  bool cascade = false;
};

struct FunctionParameter {
  Identifier name;  ///< Empty if left out.
  TypeName type;
};

struct CreateFunction {
  QualifiedName name;
  bool or_replace = false;
  std::vector<FunctionParameter> parameters;
  TypeName result;
  bool strict = false;
  ExprPtr returned;  ///< The body after RETURN.
  std::string body;  ///< Or else the string after AS, unescaped.
  size_t body_position = 0;
};

struct DropFunction {
  struct Signature {
    QualifiedName name;
    std::optional<std::vector<FunctionParameter>> parameters;
  };

  std::vector<Signature> functions;
  bool if_exists = false;
  bool cascade = false;
};

/// What COMMENT ON, RENAME and OWNER TO apply to.
struct ObjectName {
  enum class Kind : uint8_t { Relation, Column, Schema, Function, Role };

  Kind kind = Kind::Relation;
  /// Of a Relation, which may be an index, or of a Column's relation. None in COMMENT ON COLUMN, which does not say.
  std::optional<ObjectKind> relation_kind;
  QualifiedName name;  ///< Of a Column, its relation's. A Schema and a Role have no schema.
  Identifier column;
  std::optional<std::vector<FunctionParameter>> parameters;  ///< Of a Function, unless left out.
};

struct Comment {
  ObjectName object;
  std::optional<std::string> text;  ///< None for NULL and for the empty string.
};

/// ALTER ... RENAME TO, and RENAME [COLUMN] ... TO
struct Rename {
  ObjectName object;
  bool if_exists = false;
  Identifier new_name;
};

/// ALTER ... OWNER TO. The object is no Column and no Role.
struct ChangeOwner {
  ObjectName object;
  bool if_exists = false;
  RoleName owner;
};

/// ALTER ... ADD COLUMN, once or more. The object is a Relation.
struct AddColumns {
  struct Item {
    ColumnDefinition column;
    bool if_not_exists = false;
    std::string text;  ///< Of `column`, as typed.
  };

  ObjectName object;
  bool if_exists = false;
  std::vector<Item> items;
};

/// ALTER ... SET (options), and RESET (options), whose options have no values. The object is a Relation.
struct SetOptions {
  ObjectName object;
  bool if_exists = false;
  bool reset = false;
  std::vector<Option> options;
};

struct Truncate {
  std::vector<QualifiedName> names;
  bool cascade = false;
};

/// ALTER STREAM | TABLE name ADVANCE WATERMARK TO time
struct AdvanceWatermark {
  ObjectKind kind = ObjectKind::Stream;
  QualifiedName name;
  Expr time;
};

/// ALTER STREAM | TABLE | SINK name PAUSE | RESUME | RESET TO point
struct SteerConnector {
  enum class Action : uint8_t { Pause, Resume, Reset };

  ObjectKind kind = ObjectKind::Stream;
  QualifiedName name;
  Action action = Action::Pause;
  std::string point;
};

/// `a = value`, or `(a, b) = value` when `bracketed`.
struct Assignment {
  std::vector<Identifier> columns;
  bool bracketed = false;
  Expr value;
};

struct OnConflict {
  std::vector<Identifier> columns;
  std::optional<Identifier> constraint;
  std::vector<Assignment> assignments;  ///< Empty for DO NOTHING.
  ExprPtr where;
  size_t position = 0;
};

struct Insert {
  With with;
  QualifiedName target;
  std::optional<Identifier> alias;
  std::vector<Identifier> columns;
  QueryPtr rows;  ///< Null for DEFAULT VALUES.
  std::optional<OnConflict> on_conflict;
  std::vector<SelectItem> returning;
};

struct Update {
  With with;
  QualifiedName target;
  std::optional<Identifier> alias;
  std::vector<Assignment> assignments;
  std::vector<FromItem> from;
  ExprPtr where;
  std::vector<SelectItem> returning;
};

struct Delete {
  With with;
  QualifiedName target;
  std::optional<Identifier> alias;
  std::vector<FromItem> from;  ///< USING
  ExprPtr where;
  std::vector<SelectItem> returning;
};

/// FROM STDIN or TO STDOUT. The parser refuses files and programs.
struct Copy {
  bool from = false;
  QualifiedName relation;  ///< Unless there is a `query` or a `subscribe`.
  std::vector<Identifier> columns;
  QueryPtr query;
  std::vector<Option> options;
  ExprPtr where;
  std::optional<Subscribe> subscribe;
};

struct Explain {
  std::vector<Option> options;  ///< `(LLVM)` is "llvm"; a bare ANALYZE or VERBOSE is here too.
  QueryPtr query;               ///< Null for EXPLAIN VIEW.
  QualifiedName view;
};

/// SHOW STREAMS | TABLES | VIEWS | MATERIALIZED VIEWS | SINKS
struct ShowRelations {
  ObjectKind kind = ObjectKind::Table;
};

struct ShowCreate {
  ObjectKind kind = ObjectKind::View;
  QualifiedName name;
};

/// Here and in SetSetting, names are in lower case and SQL's phrases have become names: TIME ZONE is "timezone",
/// TRANSACTION ISOLATION LEVEL "transaction_isolation", NAMES "client_encoding", SCHEMA "search_path", ALL "all",
/// ROLE "role" (whose value may be "none"), SESSION AUTHORIZATION "session_authorization".
struct ShowSetting {
  Identifier name;
};

/// The items of a search_path are quoted as names.
struct SetSetting {
  Identifier name;
  std::optional<std::string> value;  ///< None for DEFAULT and RESET. A list is joined with ", ".
  bool local = false;
  bool reset = false;  ///< Written as RESET.
};

struct TransactionControl {
  /// SetMode is SET TRANSACTION. SetSessionMode is SET SESSION CHARACTERISTICS AS TRANSACTION.
  enum class Action : uint8_t {
    Begin,
    Start,
    Commit,
    Rollback,
    Savepoint,
    Release,
    RollbackTo,
    SetMode,
    SetSessionMode
  };
  enum class Isolation : uint8_t { ReadUncommitted, ReadCommitted, RepeatableRead, Serializable };

  Action action = Action::Begin;
  std::string savepoint;
  std::optional<Isolation> isolation;
  std::optional<bool> read_only;
};

struct Checkpoint {};

/// BACKUP TO 'folder'
struct Backup {
  std::string folder;
  size_t position = 0;
};

struct Statement {
  using Node = std::variant<Query, Insert, Update, Delete, Copy, CreateRelation, CreateTableAs, CreateView, CreateIndex,
                            Drop, Truncate, AdvanceWatermark, Explain, ShowRelations, ShowCreate, ShowSetting,
                            SetSetting, TransactionControl, Checkpoint, CreateSchema, DropSchema, CreateFunction,
                            DropFunction, Subscribe, DeclareCursor, Fetch, CloseCursor, Prepare, Execute, Deallocate,
                            Discard, Unlisten, Comment, Rename, ChangeOwner, CreateRole, AlterRole, DropRole,
                            GrantPrivileges, GrantRoles, CreateSink, SteerConnector, AddColumns, SetOptions, Backup>;

  Node node;
  size_t begin = 0;  ///< The offset of its first token.
  size_t end = 0;    ///< The offset after its last token, which is not the semicolon.

  /// The first part of each name written as database.schema.name, which its QualifiedName leaves out.
  std::vector<Identifier> databases;
};

template <class... Nodes>
bool is_any_of(const Statement& statement) {
  return (std::holds_alternative<Nodes>(statement.node) || ...);
}

}  // namespace freshet::ast
