#include <fmt/format.h>

#include "formats/protobuf/dialect.h"
#include "formats/protobuf/protobuf_format.h"
#include "formats/protobuf/value_reader.h"

namespace freshet {
namespace protobuf {
namespace {

using namespace typed;

/// What to do with one field of the writer's.
struct Step {
  size_t field = 0;
  std::span<const uint32_t> columns;  ///< That take it whole.
  std::vector<Step> inner;            ///< For the fields of a message.
};

Error mismatch(std::string message) { return {sqlstate::kDatatypeMismatch, std::move(message)}; }

std::vector<Step> compile(const MessageType& type, const Wanted& wanted, const Target& target) {
  std::vector<Step> steps;
  const std::vector<const Wanted*> matches = wanted.match(type.names);
  for (size_t i = 0; i < matches.size(); ++i) {
    if (matches[i] == nullptr) continue;
    Step& step = steps.emplace_back(Step{i, matches[i]->columns});
    in_field(type.names[i][0], [&] {
      const FieldType& field = type.fields[i];
      if (field.kind == Kind::Unresolved) throw mismatch(fmt::format("type {} is not defined", field.description));
      const std::string description =
          field.is_map ? "map" : (field.is_repeated() ? "repeated " : "") + field.description;
      target.check(*matches[i], description, [&](const Destination& to) { return suits(field, to); });
      if (matches[i]->children.empty()) return;
      if (field.message == nullptr || field.is_repeated())
        throw mismatch("expected a message, but found " + description);
      step.inner = compile(*field.message, *matches[i], target);
    });
  }
  return steps;
}

void list_messages(const std::vector<const MessageType*>& messages, std::vector<const MessageType*>& all) {
  for (const MessageType* message : messages) {
    all.push_back(message);
    list_messages(message->nested, all);
  }
}

/// The name may leave out its package, and need not be given if the file has just one message at its top.
const MessageType& named_message(const ParsedSchema& schema, const std::string& name) {
  std::vector<const MessageType*> all;
  list_messages(schema.messages(), all);
  if (all.empty()) throw Error(sqlstate::kInvalidParameterValue, "it has no message");
  std::vector<const MessageType*> matches = name.empty() ? schema.messages() : std::vector<const MessageType*>();
  std::vector<std::string_view> names;
  for (const MessageType* message : all) {
    if (message->name == name) return *message;
    if (message->name.ends_with("." + name)) matches.push_back(message);
    names.push_back(message->name);
  }
  if (matches.size() == 1) return *matches[0];
  throw Error(sqlstate::kInvalidParameterValue, matches.empty() ? fmt::format("it has no message \"{}\"", name)
                                                                : "several of its messages could be meant")
      .with_hint(fmt::format("Option \"message\" names one of {}.", fmt::join(names, ", ")));
}

/// After the schema's id come a count and that many indexes, in zigzag varints, which lead to the message through those
/// around it. A count of 0 is short for the first message.
const MessageType& indexed_message(const ParsedSchema& schema, Input& input) {
  const int64_t count = input.zigzag();
  if (count < 0) throw malformed("the count of message indexes is negative");
  const MessageType* message = nullptr;
  for (int64_t level = 0; level < std::max<int64_t>(count, 1); ++level) {
    const std::vector<const MessageType*>& choices = message == nullptr ? schema.messages() : message->nested;
    const int64_t index = count == 0 ? 0 : input.zigzag();
    if (static_cast<uint64_t>(index) >= choices.size()) {
      throw malformed(fmt::format("{} has no message with index {}", message == nullptr ? "it" : message->name, index));
    }
    message = choices[index];
  }
  return *message;
}

class ProtobufPlan final : public Plan {
 public:
  ProtobufPlan(const RegisteredSchema& schema, const std::optional<std::string>& message, const Target& target)
      : schema_(schema), target_(target) {
    if (!message) return;
    named_ = &named_message(schema_, *message);
    last_steps_ = &steps_for(*named_);
  }

  void read(Input body, Reading& reading) override {
    const MessageType& type = named_ != nullptr ? *named_ : indexed_message(schema_, body);
    const WireValue whole{.bytes = body.rest()};
    ValueReader reader{reading, room_};
    last_steps_ = &steps_for(type);
    run(*last_steps_, type, {&whole, 1}, reader);
  }

  bool reads_anything() const override { return !last_steps_->empty(); }

 private:
  const std::vector<Step>& steps_for(const MessageType& type) {
    if (const auto known = steps_.find(&type); known != steps_.end()) return known->second;
    return steps_.emplace(&type, compile(type, target_.wanted, target_)).first->second;
  }

  void run(const std::vector<Step>& steps, const MessageType& type, Occurrences parts, ValueReader& reader) const {
    reader.open(type, parts, [&](const SplitMessage& message) {
      for (const Step& step : steps) {
        const FieldType& field = type.fields[step.field];
        const Occurrences values = message[step.field];
        in_field(type.names[step.field][0], [&] {
          for (const uint32_t column : step.columns) {
            const Element value = reader.read(field, values, target_.columns[column]);
            if (!values.empty() || value.data() != nullptr) reader.reading.set(column, value);  // Else it is lacking.
          }
          if (!step.inner.empty() && !values.empty()) run(step.inner, *field.message, values, reader);
        });
      }
    });
  }

  const ParsedSchema schema_;
  const Target& target_;
  const MessageType* named_ = nullptr;
  std::map<const MessageType*, std::vector<Step>> steps_;
  const std::vector<Step>* last_steps_ = nullptr;
  SplitMessages room_;
};

std::unique_ptr<Plan> make_plan(const RegisteredSchema& schema, const std::optional<std::string>& message,
                                const Target& target) {
  return std::make_unique<ProtobufPlan>(schema, message, target);
}

}  // namespace

const Dialect kDialect{.name = "Protobuf", .registry_type = "PROTOBUF", .has_messages = true, .make_plan = make_plan};

}  // namespace protobuf

std::unique_ptr<RecordDecoder> open_protobuf_decoder(const RecordSpec& spec, ConnectorOptions& options) {
  return typed::open_decoder(protobuf::kDialect, spec, options);
}

}  // namespace freshet
