// Every choice here is settled within a few tokens, which keeps parsing linear; the token stream enforces that.
// So lists and operator chains are loops, and alternatives share no prefix that holds an expression.
// Valid SQL that is missing here is named in parser/refusals.cpp.
parser grammar SqlParser;

options { tokenVocab = SqlLexer; }

root: statement ';'? EOF;

statement
  : dataStatement | copy | truncate | advanceWatermark | steerConnector
  | createRelation | createTableAs | createView | createSink | createIndex | drop
  | createSchema | dropSchema | createFunction | dropFunction | comment | alter
  | createRole | alterRole | dropRole | grant
  | explain | show | set | resetSetting | transaction | checkpoint | backup
  | subscribe | declareCursor | fetch | closeCursor | prepare | execute | deallocate | discard | unlisten
  ;
dataStatement: withClause? (queryBody | insert | update | deleteFrom);

// Definitions

createRelation
  : CREATE kind=(STREAM | TABLE) ifNotExists? qualifiedName '(' (element (',' element)*)? ')' withOptions?
  ;
element: columnDefinition | tableConstraint | watermark;
columnDefinition: identifier (typeName | AS expr) columnConstraint*;
columnConstraint
  : (CONSTRAINT identifier)?
    ( kind=NOT NULL_
    | kind=(NULL_ | UNIQUE)
    | kind=PRIMARY KEY
    | kind=(DEFAULT | AS) expr
    | kind=CHECK open expr ')'
    | kind=GENERATED ALWAYS AS open expr ')' STORED
    | kind=METADATA (FROM STRING)?
    )
  ;
tableConstraint: (CONSTRAINT identifier)? ((kind=PRIMARY KEY | kind=UNIQUE) columnList | kind=CHECK open expr ')');
watermark: WATERMARK FOR identifier AS expr;

createTableAs: CREATE TABLE ifNotExists? qualifiedName columnList? withOptions? AS query (WITH NO? DATA)?;
createView: CREATE (OR REPLACE)? MATERIALIZED? VIEW ifNotExists? qualifiedName columnList? withOptions? AS query emit?;
emit: EMIT (kind=(CHANGES | FINAL) | kind=ON WINDOW CLOSE);
createSink: CREATE SINK ifNotExists? name=qualifiedName FROM input=qualifiedName withOptions?;
createIndex
  : CREATE UNIQUE? INDEX (ifNotExists? name=identifier)? ON qualifiedName (USING method=identifier)?
    open sortKeys ')' where?
  ;
drop: DROP objectKind (IF EXISTS)? qualifiedNames (CASCADE | RESTRICT)?;
truncate: TRUNCATE TABLE? qualifiedNames (CASCADE | RESTRICT)?;
advanceWatermark: ALTER kind=(STREAM | TABLE) qualifiedName ADVANCE WATERMARK TO expr;
steerConnector
  : ALTER kind=(STREAM | TABLE | SINK) qualifiedName
    (PAUSE | RESUME | RESET TO ((OFFSET | TIMESTAMP) (STRING | INTEGER) | optionValue))
  ;

createSchema: CREATE SCHEMA ifNotExists? (identifier (AUTHORIZATION roleName)? | AUTHORIZATION roleName);
dropSchema: DROP SCHEMA (IF EXISTS)? identifiers (CASCADE | RESTRICT)?;

createFunction
  : CREATE (OR REPLACE)? FUNCTION qualifiedName parameters RETURNS typeName functionOption* (RETURN expr)?
  ;
parameters: '(' (parameter (',' parameter)*)? ')';
parameter: IN? (typeName | identifier typeName);
functionOption
  : kind=AS STRING
  | kind=LANGUAGE (identifier | STRING)
  | kind=STRICT | (kind=RETURNS NULL_ | kind=CALLED) ON NULL_ INPUT
  | kind=(IMMUTABLE | STABLE | VOLATILE) | NOT? kind=LEAKPROOF | kind=PARALLEL identifier | kind=COST (INTEGER | DECIMAL)
  ;
dropFunction: DROP FUNCTION (IF EXISTS)? signature (',' signature)* (CASCADE | RESTRICT)?;
signature: qualifiedName parameters?;

comment: COMMENT ON (objectName | COLUMN columnName) IS (STRING | NULL_);
alter
  : ALTER objectName
    ( RENAME (COLUMN? column=identifier)? TO name=identifier | OWNER TO roleName
    | addColumn (',' addColumn)* | (SET | RESET) optionList
    )
  ;
addColumn: ADD COLUMN? ifNotExists? columnDefinition;
objectName: objectKind (IF EXISTS)? qualifiedName | FUNCTION signature | (SCHEMA | roleWord) identifier;

objectKind: STREAM | TABLE | MATERIALIZED? VIEW | INDEX | SINK;
ifNotExists: IF NOT EXISTS;
withOptions: WITH optionList;
optionList: open withOption (',' withOption)* ')';
withOption: label ('.' label)* ('=' optionValue)?;
optionValue: sign=('+' | '-')? (INTEGER | DECIMAL) | STRING | identifier | TRUE_ | FALSE_ | ON | BINARY;

// Roles

createRole: CREATE roleWord identifier WITH? (roleOption | membership)*;
alterRole: ALTER roleWord roleName WITH? roleOption*;
dropRole: DROP roleWord (IF EXISTS)? identifiers;
roleOption
  : ENCRYPTED? PASSWORD (STRING | NULL_) | CONNECTION LIMIT '-'? INTEGER | VALID UNTIL STRING | QUOTA optionList
  | IDENTIFIER  // LOGIN, NOLOGIN and the like.
  ;
membership: IN? roleWord roleNames;
roleWord: ROLE | USER | GROUP;
roleName: identifier | SQL_VALUE;
roleNames: GROUP? roleName (',' GROUP? roleName)*;

grant: GRANT granted TO roleNames | REVOKE granted FROM roleNames (CASCADE | RESTRICT)?;
granted: (ALL PRIVILEGES? | privilege (',' privilege)*) (ON grantTarget)?;  // Without ON, they are roles.
privilege: identifier | SELECT | CREATE | REFERENCES;
grantTarget: TABLE? qualifiedNames | ((ALL TABLES IN)? SCHEMA | DATABASE) identifiers;

// Changes

insert
  : INSERT INTO qualifiedName (AS identifier)? (columnList? query | DEFAULT VALUES) onConflict? returning?
  ;
onConflict
  : ON CONFLICT (columnList | ON CONSTRAINT identifier)? DO (NOTHING | UPDATE assignments where?)
  ;
update: UPDATE qualifiedName (AS? identifier)? assignments (FROM fromList)? where? returning?;
deleteFrom: DELETE FROM qualifiedName (AS? identifier)? (USING fromList)? where? returning?;
assignments: SET assignment (',' assignment)*;
assignment: (identifier | columnList) '=' expr;
returning: RETURNING selectList;

copy
  : COPY (BINARY? qualifiedName columnList? direction=(FROM | TO) | (subquery | '(' subscribe ')') direction=TO)
    (STDIN | STDOUT | PROGRAM? file=STRING) (USING? DELIMITERS delimiter=STRING)?
    WITH? (utilityOptions | oldCopyOption*) where?
  ;
oldCopyOption
  : BINARY | CSV | FREEZE | HEADER
  | (DELIMITER | NULL_ | QUOTE | ESCAPE | ENCODING) AS? STRING
  | FORCE (QUOTE (identifiers | '*') | NOT? NULL_ identifiers)
  ;
utilityOptions: '(' utilityOption (',' utilityOption)* ')';
utilityOption: label (optionValue | columnList | '*')?;

// Sessions

explain: EXPLAIN (utilityOptions | ANALYZE? VERBOSE?) (query | MATERIALIZED? VIEW qualifiedName);
show: SHOW (CREATE objectKind qualifiedName | MATERIALIZED VIEWS | settingPhrase);
set
  : SET scope=(SESSION | LOCAL)?
    ( settingName (TO | '=') (DEFAULT | optionValue (',' optionValue)*)
    | phrase=TIME ZONE (DEFAULT | optionValue)
    | phrase=NAMES (DEFAULT | optionValue)?
    | phrase=(SCHEMA | ROLE) optionValue
    | phrase=SESSION AUTHORIZATION (DEFAULT | optionValue)
    | (SESSION CHARACTERISTICS AS)? TRANSACTION transactionModes
    )
  ;
resetSetting: RESET settingPhrase;
settingPhrase: settingName | ALL | TIME ZONE | TRANSACTION ISOLATION LEVEL | SESSION AUTHORIZATION;
settingName: identifier ('.' identifier)*;

transaction
  : (BEGIN (WORK | TRANSACTION)? | START TRANSACTION) transactionModes?
  | (COMMIT | END | ABORT) (WORK | TRANSACTION)? (AND NO CHAIN)?
  | ROLLBACK (WORK | TRANSACTION)? (AND NO CHAIN | TO SAVEPOINT? identifier)?
  | (SAVEPOINT | RELEASE SAVEPOINT?) identifier
  ;
transactionModes: transactionMode (','? transactionMode)*;
transactionMode
  : ISOLATION LEVEL (READ kind=(COMMITTED | UNCOMMITTED) | kind=REPEATABLE READ | kind=SERIALIZABLE)
  | READ kind=(ONLY | WRITE)
  | NOT? kind=DEFERRABLE
  ;
checkpoint: CHECKPOINT;
backup: BACKUP TO STRING;

subscribe: SUBSCRIBE TO? qualifiedName withOptions?;
declareCursor
  : DECLARE identifier (BINARY | INSENSITIVE | NO SCROLL)* CURSOR ((WITH | WITHOUT) HOLD)? FOR (query | subscribe)
  ;
fetch: (FETCH | MOVE) (NEXT | FORWARD? (ALL | '+'? INTEGER)?) (FROM | IN)? identifier;
closeCursor: CLOSE (ALL | identifier);
prepare: PREPARE identifier ('(' typeName (',' typeName)* ')')? AS dataStatement;
execute: EXECUTE identifier (open exprs ')')?;
deallocate: DEALLOCATE PREPARE? (ALL | identifier);
discard: DISCARD (ALL | IDENTIFIER);
unlisten: UNLISTEN ('*' | identifier);

// Queries

query: withClause? queryBody;
subquery: QUERY_OPEN query ')';
withClause: WITH RECURSIVE? commonTable (',' commonTable)*;
commonTable: identifier columnList? AS (NOT? MATERIALIZED)? subquery;

// INTERSECT binds tighter than UNION and EXCEPT.
queryBody: queryTerm (setOperator queryTerm)* orderBy? (limit offset? | offset limit?)?;
setOperator: (UNION | INTERSECT | EXCEPT) (ALL | DISTINCT)?;
queryTerm: select | values | TABLE qualifiedName | subquery;
orderBy: ORDER BY sortKeys;
sortKeys: sortKey (',' sortKey)*;
sortKey: expr direction=(ASC | DESC)? (NULLS nulls=(FIRST | LAST))?;
limit: LIMIT (ALL | expr) | FETCH (FIRST | NEXT) expr? (ROW | ROWS) (ONLY | WITH TIES);
offset: OFFSET expr (ROW | ROWS)?;

values: VALUES valuesRow (',' valuesRow)*;
valuesRow: LITERAL_ROWS | open exprs ')';

select
  : SELECT (DISTINCT (ON open exprs ')')? selectList | ALL? selectList?)
    (FROM fromList)? where? groupBy? (HAVING expr)? (WINDOW namedWindow (',' namedWindow)*)?
  ;
selectList: selectItem (',' selectItem)*;
selectItem: '*' | expr (AS label | bareLabel | reservedWord)?;
where: WHERE expr;
groupBy: GROUP BY (ALL | DISTINCT)? groupingItems;
groupingItems: groupingItem (',' groupingItem)*;
groupingItem: '(' ')' | GROUPING SETS open groupingItems ')' | expr;  // ROLLUP and CUBE parse as calls.
namedWindow: identifier AS window;

fromList: fromItem (',' fromItem)*;
fromItem: fromFactor join*;
join
  : CROSS JOIN fromFactor
  | NATURAL joinKind? JOIN fromFactor
  | joinKind? JOIN fromItem (ON expr | USING columnList)
  ;
joinKind: INNER | (LEFT | RIGHT | FULL) OUTER?;
fromFactor: fromPrimary (matchRecognize alias?)?;
fromPrimary
  : qualifiedName (FOR SYSTEM_TIME AS OF expr (AS identifier | bareLabel)? | alias? tableSample?)
  | LATERAL? (subquery | functionTable) alias?
  | (windowTable | TABLE '(' windowTable ')' | '(' fromItem ')') alias?
  ;
alias: AS? identifier columnList?;
tableSample: TABLESAMPLE identifier open expr ')';
functionTable: ((IDENTIFIER | QUOTED_IDENTIFIER | qualifier label) open exprs? ')' | sqlValue) (WITH ORDINALITY)?;
windowTable
  : (TUMBLE | HOP | CUMULATE | SESSION) open TABLE? (qualifiedName | subquery)
    (PARTITION BY (key=identifier | columnList))? ',' (DESCRIPTOR '(' time=identifier ')' | time=identifier)
    (',' exprs)? ')'
  ;

// Patterns

matchRecognize
  : MATCH_RECOGNIZE '(' (PARTITION BY exprs)? orderBy? (MEASURES measure (',' measure)*)? rowsPerMatch? afterMatch?
    PATTERN '(' pattern? ')' (WITHIN expr)? (SUBSET subset (',' subset)*)? (DEFINE definition (',' definition)*)? ')'
  ;
measure: expr AS label;
rowsPerMatch: ONE ROW PER MATCH | ALL ROWS PER MATCH ((SHOW | OMIT) EMPTY MATCHES | WITH UNMATCHED ROWS)?;
afterMatch: AFTER MATCH SKIP_ (PAST LAST ROW | TO NEXT ROW | TO (FIRST | LAST)? identifier);
subset: identifier '=' columnList;
definition: identifier AS expr;

pattern: patternChain (BAR patternChain)*;
patternChain: patternStep (ARROW patternStep)*;
patternStep: NOT identifier | patternFactor+;
patternFactor: patternPrimary (quantifier QUESTION?)?;
patternPrimary
  : identifier | '^' | DOLLAR | '(' pattern? ')' | PERMUTE '(' pattern (',' pattern)* ')'
  | OPEN_BRACE '-' pattern '-' CLOSE_BRACE
  ;
quantifier: '*' | '+' | QUESTION | OPEN_BRACE (least=INTEGER | least=INTEGER? ',' most=INTEGER?) CLOSE_BRACE;

// Expressions

// A flat chain, so that its length costs no stack. parser/antlr/build_operators.cpp applies PostgreSQL's precedence,
// and pairs BETWEEN with its AND, and LIKE with its ESCAPE.
expr: prefix* operand (infix prefix* operand | postfix | typeCast)*;
exprBeforeIn: prefix* operand (infix prefix* operand | typeCast)*;
exprs: expr (',' expr)*;

prefix: NOT | '+' | '-' | OTHER_OPERATOR;
infix
  : binaryOperator | AND | OR | ESCAPE | AT TIME ZONE | IS NOT? DISTINCT FROM
  | NOT? (SIMILAR TO | (BETWEEN | FRAME_BETWEEN) (SYMMETRIC | ASYMMETRIC)?)
  ;
postfix
  : IS NOT? (NULL_ | TRUE_ | FALSE_ | UNKNOWN) | ISNULL | NOTNULL
  | NOT? IN (subquery | '(' exprs ')')
  | binaryOperator (ANY | ALL) (subquery | '(' expr ')')
  | COLLATE qualifiedName
  ;
typeCast: '::' typeName;
binaryOperator: symbol | NOT? (LIKE | ILIKE) | OPERATOR '(' (identifier '.')? symbol ')';
symbol: '=' | COMPARISON | '+' | '-' | '*' | DIVIDE | '^' | OTHER_OPERATOR;

operand
  : ( literal | identifier | bracketed | subquery | call | typedLiteral | caseExpr | castExpr | keywordSubquery
    | row | array | sqlValue | extract | substring | trim | position | overlay
    ) indirection*
  ;
indirection: '.' (label | '*') | '[' (lower=expr (':' upper=expr?)? | ':' upper=expr?) ']';

literal: INTEGER | DECIMAL | STRING | TRUE_ | FALSE_ | NULL_ | PARAMETER | DEFAULT;
bracketed: '(' exprs ')';
typedLiteral: simpleType STRING | INTERVAL (modifiers STRING | STRING intervalFields?);
caseExpr: CASE subject=expr? (WHEN expr THEN expr)+ (ELSE otherwise=expr)? END;
castExpr: (CAST | TRY_CAST) open expr AS typeName ')';
keywordSubquery: (EXISTS | ARRAY) subquery;
row: ROW open exprs? ')';
array: ARRAY arrayElements;
arrayElements: '[' (exprs | arrayElements (',' arrayElements)*)? ']';

call
  : (functionName | qualifier label | reach=(RUNNING | FINAL) (IDENTIFIER | FIRST | LAST | NEXT))
    open ('*' | (ALL | DISTINCT)? exprs orderBy?)? ')'
    withinGroup? (FILTER '(' where ')')? (OVER (over=identifier | window))?
  ;
withinGroup: WITHIN GROUP '(' orderBy ')';
window: '(' identifier? (PARTITION BY exprs)? orderBy? frame? ')';
frame
  : (ROWS | RANGE | GROUPS) (FRAME_BETWEEN frameBound AND frameBound | frameBound)
    (EXCLUDE (exclude=CURRENT ROW | exclude=(GROUP | TIES) | NO OTHERS))?
  ;
frameBound: CURRENT ROW | expr (PRECEDING | FOLLOWING);  // UNBOUNDED parses as a column.

sqlValue: SQL_VALUE ('(' INTEGER? ')')? | USER;
extract: EXTRACT '(' (identifier | STRING) FROM expr ')';
substring
  : SUBSTRING open whole=expr (FROM from=expr (FOR count=expr)? | FOR count=expr (FROM from=expr)? | ',' exprs)? ')'
  ;
trim: TRIM open side=(BOTH | LEADING | TRAILING)? (FROM first=exprs | first=exprs (FROM second=exprs)?) ')';
position: POSITION open exprBeforeIn IN expr ')';
overlay: OVERLAY open expr (PLACING expr FROM expr (FOR expr)? | (',' expr)*) ')';

// Types

typeName: (simpleType | INTERVAL (modifiers | intervalFields)?) (arrayBound+ | ARRAY arrayBound?)?;
simpleType
  : (typeWord ('.' label)? | DOUBLE PRECISION | (CHARACTER | BIT) VARYING?) modifiers?
  | (TIME | TIMESTAMP) modifiers? (zone=(WITH | WITHOUT) TIME ZONE)?
  ;
modifiers: '(' first=INTEGER (',' '-'? second=INTEGER)? ')';
intervalFields: intervalField (TO intervalField)? modifiers?;
intervalField: YEAR | MONTH | DAY | HOUR | MINUTE | SECOND;
arrayBound: '[' INTEGER? ']';

// Names

open: '(' | QUERY_OPEN;  // Where the bracket belongs to what precedes it, as in f((SELECT 1)).
qualifiedName: identifier | qualifier label;
qualifiedNames: qualifiedName (',' qualifiedName)*;
qualifier: (identifier | database '.' label) '.';
columnName: ((database '.')? schema=label '.')? relation=label '.' column=label;
database: identifier;
columnList: '(' identifiers ')';
identifiers: identifier (',' identifier)*;

identifier: IDENTIFIER | QUOTED_IDENTIFIER | plainKeyword | suffixKeyword | syntaxKeyword;
bareLabel: IDENTIFIER | QUOTED_IDENTIFIER | plainKeyword | syntaxKeyword;
typeWord: IDENTIFIER | QUOTED_IDENTIFIER | plainKeyword;
functionName: IDENTIFIER | QUOTED_IDENTIFIER | plainKeyword | suffixKeyword | LEFT | RIGHT;
label: identifier | reservedWord | clauseWord;

plainKeyword
  : ABORT | ADD | ADVANCE | AFTER | ALTER | ALWAYS | AT | BACKUP | BEGIN | BY | CALLED | CASCADE | CHAIN | CHANGES
  | CHARACTERISTICS | CHECKPOINT | CLOSE | COMMENT | COMMIT | COMMITTED | CONFLICT | CONNECTION | COPY | COST | CSV
  | CUMULATE | CURRENT | CURSOR | DATA | DATABASE | DEALLOCATE | DECLARE | DEFINE | DELETE | DELIMITER | DELIMITERS
  | DESCRIPTOR | DISCARD | DOUBLE | DROP | EMIT | EMPTY | ENCODING | ENCRYPTED | ESCAPE | EXCLUDE | EXECUTE | EXPLAIN
  | FINAL | FIRST | FOLLOWING | FORCE | FORWARD | FUNCTION | GENERATED | GROUPING | GROUPS | HEADER | HOLD | HOP | IF
  | IMMUTABLE | INDEX | INPUT | INSENSITIVE | INSERT | ISOLATION | KEY | LANGUAGE | LAST | LEAKPROOF | LEVEL | LOCAL
  | MATCH | MATCHES | MATCH_RECOGNIZE | MATERIALIZED | MEASURES | METADATA | MOVE | NAMES | NEXT | NO | NOTHING | NULLS
  | OF | OMIT | ONE | OPERATOR | ORDINALITY | OTHERS | OWNER | PARALLEL | PARTITION | PASSWORD | PAST | PATTERN | PAUSE
  | PER | PRECEDING | PREPARE | PRIVILEGES | PROGRAM | QUOTA | QUOTE | RANGE | READ | RECURSIVE | RELEASE | RENAME
  | REPEATABLE | REPLACE | RESET | RESTRICT | RESUME | RETURN | RETURNS | REVOKE | ROLE | ROLLBACK | ROWS | RUNNING
  | SAVEPOINT | SCHEMA | SCROLL | SERIALIZABLE | SESSION | SET | SETS | SHOW | SINK | SKIP_ | STABLE | START | STDIN
  | STDOUT | STORED | STREAM | STRICT | SUBSCRIBE | SUBSET | SYSTEM_TIME | TABLES | TIES | TRANSACTION | TRUNCATE
  | TUMBLE | UNCOMMITTED | UNKNOWN | UNLISTEN | UNMATCHED | UNTIL | UPDATE | VALID | VIEW | VIEWS | VOLATILE | WATERMARK
  | WORK | WRITE | ZONE
  ;

// These can continue an expression, so as a column's alias they need AS.
suffixKeyword
  : DAY | FILTER | HOUR | MINUTE | MONTH | OVER | PRECISION | SECOND | VARYING | WITHIN | WITHOUT | YEAR
  ;

// These have a syntax of their own before a bracket, so they name no function.
syntaxKeyword
  : BETWEEN | BIT | CHARACTER | EXISTS | EXTRACT | INTERVAL | OVERLAY | POSITION | ROW | SUBSTRING | TIME | TIMESTAMP
  | TRIM | TRY_CAST | VALUES
  ;

reservedWord
  : ALL | ANALYZE | ANY | ASC | ASYMMETRIC | AUTHORIZATION | BINARY | BOTH | CASE | CAST | CHECK | CONSTRAINT | CROSS
  | DEFAULT | DEFERRABLE | DESC | DISTINCT | DO | ELSE | END | FALSE_ | FREEZE | FULL | INNER | JOIN | LATERAL | LEADING
  | LEFT | NATURAL | NULL_ | ONLY | OUTER | PLACING | PRIMARY | RIGHT | SELECT | SYMMETRIC | TABLE | THEN | TRAILING
  | TRUE_ | UNIQUE | USER | USING | VERBOSE | WHEN | SQL_VALUE
  ;

// Reserved, and as a column's alias they need AS.
clauseWord
  : AND | ARRAY | AS | COLLATE | COLUMN | CREATE | EXCEPT | FETCH | FOR | FROM | GRANT | GROUP | HAVING | ILIKE | IN
  | INTERSECT | INTO | IS | ISNULL | LIKE | LIMIT | NOT | NOTNULL | OFFSET | ON | OR | ORDER | REFERENCES | RETURNING
  | SIMILAR | TABLESAMPLE | TO | UNION | WHERE | WINDOW | WITH | OTHER_RESERVED
  ;
