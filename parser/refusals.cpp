#include "parser/refusals.h"

namespace freshet::syntax {
namespace {

constexpr std::string_view kAnyStatement;
constexpr std::string_view kWhole;

constexpr std::string_view kObjects = "Freshet has streams, tables, views, indexes, schemas and SQL functions.";
constexpr std::string_view kRecreate = "Drop the object and create it again.";
constexpr std::string_view kLeaveOut = "Leave it out.";
constexpr std::string_view kTemporary = "Create an ordinary table or view, and drop it afterwards.";
constexpr std::string_view kSubscribe = "Follow a view with SUBSCRIBE.";
constexpr std::string_view kSubscribeToView = "Create a view, and subscribe to that.";
constexpr std::string_view kSeparately = "Run the change as a statement of its own.";
constexpr std::string_view kLocks = "Use a REPEATABLE READ transaction, and retry it after a conflict.";
constexpr std::string_view kForeignKeys = "Leave the foreign key out; a view can list the rows that break it.";
constexpr std::string_view kOverload = "Create a second function with fewer parameters.";
constexpr std::string_view kFunctionOptions = "security|external|set|rows|support|transform|window";
constexpr std::string_view kForward = "A cursor moves only forward; declare it again to start over.";
constexpr std::string_view kNarrowView = "Grant SELECT on a view that shows only what the role may see.";
constexpr std::string_view kGrantTargets =
    "Grant privileges on a schema, or on a stream, table or view by its name alone.";
constexpr std::string_view kDelegation = "Leave it out; owners and superusers do all the granting.";
constexpr std::string_view kAlterations =
    "add|alter|attach|cluster|constraint|depends|detach|disable|drop|enable|force|inherit|no|not|of|options|replica|"
    "reset|set|validate|only|all|immutable|stable|volatile|strict|called|returns|security|parallel|cost|rows|leakproof";

constexpr Refusal kRefusals[] = {
    // Freshet's dialect
    {kAnyStatement, "initial|seek pattern (", kLeaveOut, "INITIAL or SEEK"},
    {kAnyStatement, "row|following pattern (", "Use MATCH_RECOGNIZE in FROM.", "a pattern in a window"},
    {kAnyStatement, "subscribe (|select", kSubscribeToView, "SUBSCRIBE to a query"},
    {kAnyStatement, "subscribe to (|select", kSubscribeToView, "SUBSCRIBE to a query"},
    {"create sink", "as|from (|select|with", "Create a view of the query, and a sink FROM that.", "a sink of a query"},
    {"create", "virtual", "Leave it out; a source never writes its columns back.", "VIRTUAL"},

    // Statements
    {"declare", "scroll", kForward},
    {"fetch|move backward|prior|first|last|absolute|relative", kWhole, kForward},
    {"fetch|move", "-", kForward, "a negative count"},
    {"prepare transaction", kWhole, "Use COMMIT."},
    {"commit|rollback prepared", kWhole, "Use COMMIT or ROLLBACK alone."},
    {"listen|notify", kWhole, kSubscribe},
    {"vacuum|analyze|analyse|cluster|reindex", kWhole, "Freshet needs no such maintenance."},
    {"refresh materialized view", kWhole, "Views are always up to date."},
    {"lock", kWhole, kLocks},
    {"merge", kWhole, "Use INSERT ... ON CONFLICT, UPDATE ... FROM or DELETE ... USING."},
    {"with", "merge into", "Use INSERT ... ON CONFLICT, UPDATE ... FROM or DELETE ... USING."},
    {"comment on "
     "aggregate|cast|collation|constraint|conversion|database|domain|extension|language|operator|policy|procedure|"
     "publication|routine|rule|sequence|server|statistics|subscription|tablespace|trigger|type",
     kWhole, "Comment on a relation, column, index, schema, function or role."},
    {"call|do|load", kWhole, "Freshet runs no procedural code."},
    {"import foreign schema", kWhole, "Load the rows with COPY."},
    {"set constraints", kWhole, "Constraints are never deferred."},
    {"set transaction snapshot", kWhole, "Use a REPEATABLE READ transaction."},
    {"set", "zone interval _", "Give the zone's name as a string.", "a time zone given as an interval"},
    {"set", "from current", "Give the value.", "SET ... FROM CURRENT"},
    {"set catalog", kWhole, "A server has one database."},
    {"set xml option", kWhole, "Freshet has no XML type."},
    {"commit|end|rollback|abort", "and chain", "Follow it with BEGIN."},
    {"explain", "insert|update|delete|merge|create|execute|declare|refresh", "Explain a SELECT or a VIEW.",
     "EXPLAIN of this statement"},
    {"create temp|temporary|unlogged", kWhole, kTemporary},
    {"create global|local temp|temporary", kWhole, kTemporary},
    {"create or replace temp|temporary", kWhole, kTemporary},
    {"create", "recursive view", "Use a view that does not refer to itself."},
    {"create|alter|drop aggregate|cast|collation|conversion|database|domain|extension|language|operator|"
     "procedure|publication|routine|rule|sequence|server|statistics|subscription|tablespace|transform|trigger|"
     "type",
     kWhole, kObjects},
    {"create|alter|drop access|constraint|default|event|foreign|large|procedural|text|trusted "
     "method|trigger|conversion|data|table|object|language|procedural|search",
     kWhole, kObjects},
    {"create or replace aggregate|constraint|language|procedural|procedure|rule|transform|trigger|trusted", kWhole,
     kObjects},
    {"alter system", kWhole, "Use SET, or the server's command line."},
    {"alter stream|table", "add check|constraint|foreign|primary|unique",
     "Declare it in CREATE, or use CREATE UNIQUE INDEX.", "adding a constraint"},
    {"alter stream|table", "add watermark for", kRecreate, "adding a watermark"},
    {"alter stream|table", "references", kForeignKeys},
    {"alter stream|table", "as identity", "Give the column its values.", "an identity column"},
    {"alter stream|table", "by default as identity", "Give the column its values.", "an identity column"},
    {"alter stream|table", "deferrable|initially|compression|collate", kLeaveOut},
    {"alter stream|table|view|materialized|sink", "set schema|tablespace|logged|unlogged|without|access", kRecreate},
    {"alter stream|table|view|materialized|sink", ", add|set|reset", "Use a statement for each.",
     "a mix of changes in one ALTER"},
    {"alter stream|table|view|materialized|index|function|sink", kAlterations, kRecreate, "this form of ALTER"},
    {"alter index|function", "set|reset _", kRecreate, "this form of ALTER"},

    // Roles and privileges
    {"create|alter|drop policy", kWhole, kNarrowView},
    {"security label", kWhole, kNarrowView},
    {"reassign|drop owned", kWhole, "Drop each object, or give it away with ALTER ... OWNER TO."},
    {"alter default privileges", kWhole, "Grant on ALL TABLES IN SCHEMA after creating relations."},
    {"create|alter|drop user mapping for|if", kWhole, kObjects, "a user mapping"},
    {"alter role|user", "set|reset|in", "Use SET in the session, or the connection's options.", "a setting for a role"},
    {"alter role|user", "set|reset _", "Use SET in the session, or the connection's options.", "a setting for a role"},
    {"alter role|user all", kWhole, "Name a role."},
    {"alter group", "add|drop", "Use GRANT or REVOKE.", "ALTER GROUP"},
    {"grant|revoke", "grant|admin option", kDelegation},
    {"grant", "with grant|admin option", kDelegation},
    {"grant|revoke", "granted by", kDelegation},
    {"grant|revoke", "select|insert|update|references|all|privileges (", kNarrowView, "a privilege on a column"},
    {"grant|revoke", "all sequences|functions|procedures|routines", kGrantTargets,
     "a privilege on this kind of object"},
    {"grant|revoke",
     "on "
     "domain|foreign|function|language|large|materialized|parameter|procedure|routine|sequence|stream|tablespace|type|"
     "view _",
     kGrantTargets, "a privilege on this kind of object"},

    // Clauses of functions and schemas
    {"create", "returns setof|table _", "Use a view.", "a function that returns a set"},
    {"create|drop", "(|, out|inout _ _", "Give the result's type after RETURNS.", "an output parameter"},
    {"create|drop", "(|, out|inout _ ) as|language", "Give the result's type after RETURNS.", "an output parameter"},
    {"create|drop", "(|, _ out|inout _", "Give the result's type after RETURNS.", "an output parameter"},
    {"create function", "(|, _ in _", "Leave IN out.", "IN after a parameter's name"},
    {"create", ", _ language c", "Write the function as one SELECT, with LANGUAGE sql.", "language c"},
    {"create", "begin atomic", "Write RETURN and an expression."},
    {"create|drop", "% type", "Name the type.", "%TYPE"},
    {"create function", "default|=", kOverload, "a default for a parameter"},
    {"create or replace function", "default|=", kOverload, "a default for a parameter"},
    {"create function", kFunctionOptions, kLeaveOut},
    {"create or replace function", kFunctionOptions, kLeaveOut},
    {"create schema", "create|grant", "Use a statement for each object.", "a statement inside CREATE SCHEMA"},

    // Clauses of definitions
    {"create", "references", kForeignKeys},
    {"create", "foreign key", kForeignKeys},
    {"create table|stream", "exclude using|( _", "Leave the constraint out.", "an exclusion constraint"},
    {"create table|stream", "as identity", "Give the column its values.", "an identity column"},
    {"create table|stream", "by default as identity", "Give the column its values.", "an identity column"},
    {"create table|stream", "(|, like", "List the columns.", "CREATE TABLE ... LIKE"},
    {"create table|stream", "partition by|of", "Leave it out; rows are spread over the workers by themselves."},
    {"create table", "of", "List the columns.", "a typed table"},
    {"create table", "as execute", "Give the query itself."},
    {"create", "not deferrable|enforced|valid", kLeaveOut},
    {"create", "deferrable|initially|inherits|tablespace|include|compression|collate|concurrently|using", kLeaveOut},
    {"create", "no inherit", kLeaveOut},
    {"create", "on commit", kLeaveOut},
    {"create", "without oids", kLeaveOut},
    {"create", "nulls not|distinct", kLeaveOut, "NULLS [NOT] DISTINCT"},
    {"create", "with check|cascaded|local", "Leave it out; views cannot be written to.", "WITH CHECK OPTION"},
    {"create", "with no|data", "Leave it out; a view always has its rows.", "WITH [NO] DATA on a view"},
    {"create", "with (", kLeaveOut, "WITH (...) on an index or a key"},
    {"create index|unique",
     "int2_ops|int4_ops|int8_ops|numeric_ops|text_ops|timestamp_ops|array_ops|jsonb_ops|"
     "text_pattern_ops|varchar_pattern_ops|bpchar_pattern_ops|jsonb_path_ops|gin_trgm_ops",
     kLeaveOut, "an operator class"},
    {"drop index concurrently", kWhole, kLeaveOut},
    {"truncate", "restart|continue identity", kLeaveOut},

    // Clauses of changes
    {"insert|with", "overriding system|user value", kLeaveOut},
    {"insert|with", ") where", "Name the key's columns alone.", "a predicate in ON CONFLICT"},
    {"insert|with", "conflict ( _ (", "Name the key's columns alone.", "an expression in ON CONFLICT"},
    {"insert|with", "conflict ( (", "Name the key's columns alone.", "an expression in ON CONFLICT"},
    {"insert|with", "conflict ( _ , _ (", "Name the key's columns alone.", "an expression in ON CONFLICT"},
    {"insert|with", "conflict ( _ collate", "Name the key's columns alone.", "COLLATE in ON CONFLICT"},
    {"with", ") insert|update|delete _", kSeparately, "a data-modifying statement in WITH"},
    {"insert|with", "into _ ( _ [|.", "Assign the whole column.", "assignment to a part of a column"},
    {"update|delete|with", "where current of", "Choose the rows by their key."},
    {"update|insert|with", "set|, _ [|.", "Assign the whole column.", "assignment to a part of a column"},
    {"copy", "( insert|update|delete _", kSeparately, "COPY of a data-modifying statement"},
    {kAnyStatement, "as|materialized ( insert|update|delete", kSeparately, "a data-modifying statement in WITH"},

    // Clauses of queries
    {kAnyStatement, "for update|share", kLocks},
    {kAnyStatement, "for no key update", kLocks},
    {kAnyStatement, "for key share", kLocks},
    {kAnyStatement, "for read only", kLeaveOut},
    {"select|with", "into", "Use CREATE TABLE ... AS SELECT.", "SELECT INTO"},
    {kAnyStatement, ") repeatable (", "Filter the rows on a hash of their key.", "TABLESAMPLE ... REPEATABLE"},
    {kAnyStatement, "from|join|update|truncate|table|on|using|, only", "Leave it out; tables do not inherit.", "ONLY"},
    {kAnyStatement, "from|join|update|truncate|table _ *", "Leave it out; tables do not inherit.",
     "* after a table's name"},
    {kAnyStatement, "from|join|lateral left|right|overlay|position|replace|substring|trim|extract (",
     "Put it in a subquery.", "this function in FROM"},
    {kAnyStatement, "rows from (", "Join the functions instead."},
    {kAnyStatement, ") as (", "Cast the function's result.", "a column definition list"},
    {kAnyStatement,
     ") as _ ( _ int|integer|bigint|numeric|float8|double|text|varchar|boolean|date|timestamp|jsonb|json",
     "Cast the function's result.", "a column definition list"},
    {kAnyStatement, ") _ ( _ int|integer|bigint|numeric|float8|double|text|varchar|boolean|date|timestamp|jsonb|json",
     "Cast the function's result.", "a column definition list"},
    {kAnyStatement, "using ( _ ) as", "Name the column alone.", "an alias after USING"},
    {kAnyStatement, "using ( _ , _ ) as", "Name the columns alone.", "an alias after USING"},
    {kAnyStatement, "using ( _ , _ , _ ) as", "Name the columns alone.", "an alias after USING"},
    {kAnyStatement, "from|join cast", "Put it in a subquery.", "this expression in FROM"},
    {kAnyStatement, "treat ( _ as", "Use CAST.", "TREAT"},
    {kAnyStatement, "geometry|geography ( _", "Freshet has no spatial types."},
    {kAnyStatement, "operator ( pg_catalog . _", "Write the operator alone.", "OPERATOR() before an operand"},
    {kAnyStatement, "search depth|breadth first", "Compute the order in a column.", "SEARCH"},
    {kAnyStatement, ") cycle", "Track the path in a column."},
    {kAnyStatement, "using <|>|<=|>=", "Use ASC or DESC.", "ORDER BY ... USING"},
    {kAnyStatement, "=>|:=", "Give the arguments in order.", "a named argument"},
    {kAnyStatement, "variadic", "List the arguments."},
    {kAnyStatement, "overlaps", "Compare the ends of the periods."},
    {kAnyStatement, "collation for", "Text sorts by its bytes."},
    {kAnyStatement, "similar _ escape", "Use a regular expression.", "SUBSTRING ... SIMILAR"},
    {kAnyStatement, "is|not normalized|nfc|nfd|nfkc|nfkd", "Check the text in the client.", "IS NORMALIZED"},
    {kAnyStatement, "is|not document", "Freshet has no XML type.", "IS DOCUMENT"},
    {kAnyStatement, "xmlelement|xmlexists|xmlforest|xmlparse|xmlpi|xmlroot|xmlserialize|xmltable ( _ _",
     "Freshet has no XML type."},
    {kAnyStatement, "national char|character _", "Use text or varchar."},
};

}  // namespace

std::span<const Refusal> refusals() { return kRefusals; }

}  // namespace freshet::syntax
