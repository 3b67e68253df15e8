#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace freshet {

struct RegisteredSchema {
  struct Reference {
    std::string name;  ///< Under which the schema knows it: a type's full name, or the path of an import.
    std::string text;
  };

  std::string type = "AVRO";  ///< Or "PROTOBUF" or "JSON".
  std::string text;
  std::vector<Reference> references;  ///< All that it needs, however indirectly, each after what it needs itself.
};

/// A Confluent-style registry. Every call throws if the registry cannot be reached, or refuses. Safe on any thread.
class SchemaRegistry {
 public:
  virtual ~SchemaRegistry() = default;

  /// Gives nothing if the registry answers that there is no such schema.
  virtual std::optional<RegisteredSchema> find(uint32_t id) = 0;

  /// Returns the id, which is the same if the subject has the schema already.
  virtual uint32_t add(std::string_view subject, const RegisteredSchema& schema) = 0;
};

}  // namespace freshet
