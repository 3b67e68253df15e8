#pragma once

#include <string_view>

/// PostgreSQL's error codes, under PostgreSQL's names.
namespace freshet::sqlstate {

using Code = std::string_view;

inline constexpr Code kSuccessfulCompletion = "00000";
inline constexpr Code kWarning = "01000";
inline constexpr Code kConnectionFailure = "08006";
inline constexpr Code kProtocolViolation = "08P01";
inline constexpr Code kFeatureNotSupported = "0A000";
inline constexpr Code kCardinalityViolation = "21000";
inline constexpr Code kDataException = "22000";
inline constexpr Code kStringDataRightTruncation = "22001";
inline constexpr Code kNumericValueOutOfRange = "22003";
inline constexpr Code kNullValueNotAllowed = "22004";
inline constexpr Code kInvalidDatetimeFormat = "22007";
inline constexpr Code kDatetimeFieldOverflow = "22008";
inline constexpr Code kInvalidTimeZoneDisplacementValue = "22009";
inline constexpr Code kSubstringError = "22011";
inline constexpr Code kDivisionByZero = "22012";
inline constexpr Code kInvalidPrecedingOrFollowingSize = "22013";
inline constexpr Code kInvalidArgumentForNtile = "22014";
inline constexpr Code kIntervalFieldOverflow = "22015";
inline constexpr Code kInvalidArgumentForNthValue = "22016";
inline constexpr Code kInvalidRegularExpression = "2201B";
inline constexpr Code kInvalidArgumentForLogarithm = "2201E";
inline constexpr Code kInvalidArgumentForPowerFunction = "2201F";
inline constexpr Code kInvalidArgumentForWidthBucket = "2201G";
inline constexpr Code kInvalidRowCountInLimit = "2201W";
inline constexpr Code kInvalidRowCountInOffset = "2201X";
inline constexpr Code kCharacterNotInRepertoire = "22021";
inline constexpr Code kInvalidParameterValue = "22023";
inline constexpr Code kInvalidEscapeSequence = "22025";
inline constexpr Code kArraySubscriptError = "2202E";
inline constexpr Code kInvalidTextRepresentation = "22P02";
inline constexpr Code kBadCopyFileFormat = "22P04";
inline constexpr Code kUntranslatableCharacter = "22P05";
inline constexpr Code kNotNullViolation = "23502";
inline constexpr Code kUniqueViolation = "23505";
inline constexpr Code kCheckViolation = "23514";
inline constexpr Code kActiveSqlTransaction = "25001";
inline constexpr Code kReadOnlySqlTransaction = "25006";
inline constexpr Code kNoActiveSqlTransaction = "25P01";
inline constexpr Code kInFailedSqlTransaction = "25P02";
inline constexpr Code kDependentObjectsStillExist = "2BP01";
inline constexpr Code kInvalidSavepointSpecification = "3B001";
inline constexpr Code kInvalidSchemaName = "3F000";
inline constexpr Code kSerializationFailure = "40001";
inline constexpr Code kInsufficientPrivilege = "42501";
inline constexpr Code kSyntaxError = "42601";
inline constexpr Code kNameTooLong = "42622";
inline constexpr Code kDuplicateColumn = "42701";
inline constexpr Code kAmbiguousColumn = "42702";
inline constexpr Code kUndefinedColumn = "42703";
inline constexpr Code kUndefinedObject = "42704";
inline constexpr Code kDuplicateObject = "42710";
inline constexpr Code kDuplicateAlias = "42712";
inline constexpr Code kDuplicateFunction = "42723";
inline constexpr Code kAmbiguousFunction = "42725";
inline constexpr Code kGroupingError = "42803";
inline constexpr Code kDatatypeMismatch = "42804";
inline constexpr Code kWrongObjectType = "42809";
inline constexpr Code kCannotCoerce = "42846";
inline constexpr Code kUndefinedFunction = "42883";
inline constexpr Code kGeneratedAlways = "428C9";
inline constexpr Code kReservedName = "42939";
inline constexpr Code kUndefinedTable = "42P01";
inline constexpr Code kUndefinedParameter = "42P02";
inline constexpr Code kDuplicateSchema = "42P06";
inline constexpr Code kDuplicateTable = "42P07";
inline constexpr Code kAmbiguousAlias = "42P09";
inline constexpr Code kInvalidColumnReference = "42P10";
inline constexpr Code kInvalidFunctionDefinition = "42P13";
inline constexpr Code kInvalidTableDefinition = "42P16";
inline constexpr Code kInvalidObjectDefinition = "42P17";
inline constexpr Code kIndeterminateDatatype = "42P18";
inline constexpr Code kInvalidRecursion = "42P19";
inline constexpr Code kWindowingError = "42P20";
inline constexpr Code kDiskFull = "53100";
inline constexpr Code kOutOfMemory = "53200";
inline constexpr Code kTooManyConnections = "53300";
inline constexpr Code kProgramLimitExceeded = "54000";
inline constexpr Code kStatementTooComplex = "54001";
inline constexpr Code kTooManyColumns = "54011";
inline constexpr Code kTooManyArguments = "54023";
inline constexpr Code kObjectNotInPrerequisiteState = "55000";
inline constexpr Code kObjectInUse = "55006";
inline constexpr Code kCantChangeRuntimeParam = "55P02";
inline constexpr Code kQueryCanceled = "57014";
inline constexpr Code kAdminShutdown = "57P01";
inline constexpr Code kIoError = "58030";
inline constexpr Code kInternalError = "XX000";
inline constexpr Code kDataCorrupted = "XX001";

}  // namespace freshet::sqlstate
