#pragma once

// What a format is: a way from the bytes of records to rows, and back. Keys, tombstones and Debezium's envelope are
// built on top of this in messages.h.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/batch.h"
#include "formats/options.h"
#include "formats/schema_registry.h"

namespace freshet {

/// A record or message that gave no row.
struct Rejection {
  uint32_t index = 0;
  std::string reason;  ///< Names the cause and the place. Valid UTF-8.
};

struct DecodedRecords {
  Batch rows;                       ///< Lies in the arena, and may point into the records.
  std::vector<uint32_t> record_of;  ///< For each row. Ascending; a record may give no row or several.
  std::vector<Rejection> rejected;  ///< Ascending.
};

/// One thread at a time uses it.
class RecordDecoder {
 public:
  virtual ~RecordDecoder() = default;

  /// The same records always give the same result. Whatever is wrong with a record rejects just that record. It throws
  /// only for what a later try may get past, such as a registry that does not answer.
  virtual DecodedRecords decode(std::span<const std::string_view> records, Arena& arena) = 0;
};

/// One thread at a time uses it.
class RecordEncoder {
 public:
  virtual ~RecordEncoder() = default;

  /// Appends one record, with no line end. Throws if the format cannot hold a value.
  virtual void encode(std::string& out, const Batch& rows, size_t row) = 0;
};

struct RecordSpec {
  Schema fields;

  /// For decoding: for each field, the names that lead to it through nested records. Empty if each field is found at
  /// the top by its own name. A field that a record lacks is NULL.
  std::vector<std::vector<std::string>> paths;

  std::string name;                          ///< Of the relation, for a schema that is made from the fields.
  std::string subject;                       ///< In the registry, such as "orders-value".
  std::shared_ptr<SchemaRegistry> registry;  ///< Null unless the option `registry` was given.

  /// For decoding: fields with a default. Where records can lack fields, rows end in a Bool for each: true if lacking.
  std::vector<uint32_t> defaulted;
};

/// Each function takes the options that it knows, and throws if one is wrong or a field's type does not suit.
struct RecordFormat {
  std::string_view name;
  std::unique_ptr<RecordDecoder> (*open_decoder)(const RecordSpec& spec, ConnectorOptions& options);
  std::unique_ptr<RecordEncoder> (*open_encoder)(const RecordSpec& spec, ConnectorOptions& options);
};

}  // namespace freshet
