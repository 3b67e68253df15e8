#pragma once

// Records whose schema lies elsewhere. With a registry each is framed as Confluent's are: a zero byte, the id of its
// writer's schema in 4 bytes with the highest first, and then the body. Without one, an option has the schema.

#include <memory>
#include <string>
#include <string_view>

#include "formats/records.h"
#include "formats/typed/bytes.h"
#include "formats/typed/reading.h"
#include "formats/typed/wanted.h"

namespace freshet::typed {

/// What a decoder reads for. It outlives the decoder's plans.
struct Target {
  /// Throws unless each column of `node` passes `suits`. `from` names the writer's type.
  void check(const Wanted& node, std::string_view from, const auto& suits) const {
    for (const uint32_t column : node.columns) {
      if (!suits(columns[column])) throw columns[column].refusal(from);
    }
  }

  Wanted wanted;
  std::vector<Destination> columns;
};

/// How the records of one writer's schema give the wanted columns.
class Plan {
 public:
  virtual ~Plan() = default;

  /// Throws what is wrong with the record.
  virtual void read(Input body, Reading& reading) = 0;

  /// Whether the schema gives any column. If each record names its message, that of the last one counts.
  virtual bool reads_anything() const = 0;
};

struct Dialect {
  std::string_view name;           ///< For messages.
  std::string_view registry_type;  ///< As in RegisteredSchema.
  bool has_messages = false;       ///< A schema may describe several kinds of record.

  /// Throws if the schema is wrong, or cannot give the columns. `message` is none for framed records, and empty if the
  /// option of that name is not given.
  std::unique_ptr<Plan> (*make_plan)(const RegisteredSchema& schema, const std::optional<std::string>& message,
                                     const Target& target);
};

/// Takes `schema`, `message` and the units of times.
std::unique_ptr<RecordDecoder> open_decoder(const Dialect& dialect, const RecordSpec& spec, ConnectorOptions& options,
                                            ByteSpelling bytes = ByteSpelling::Native);

/// Registers the schema, and returns what goes before the body of each record. Throws if there is no registry.
std::string register_schema(const Dialect& dialect, const RecordSpec& spec, std::string text);

/// Where a schema that is made from the fields has its types, such as "freshet.orders". Throws if a field's name is not
/// one that a schema may have.
std::string namespace_for(const Dialect& dialect, const RecordSpec& spec);

/// "Key" or "Value", as Debezium has it.
std::string_view record_name(const RecordSpec& spec);

/// The error for a NULL in a field that is said to have none.
Error null_in(const Field& field);

}  // namespace freshet::typed
