#include <fmt/format.h>

#include <map>

#include "formats/avro/avro_format.h"
#include "formats/avro/dialect.h"
#include "formats/avro/value_reader.h"

namespace freshet {
namespace avro {
namespace {

using namespace typed;

/// What to do with one value of the writer's.
struct Step {
  const Node* type = nullptr;
  std::span<const uint32_t> columns;  ///< That take it whole.

  /// For each field of a record or branch of a union, with null for one to skip. Empty if nothing in it is wanted.
  std::vector<const Step*> parts;
};

class AvroPlan final : public Plan {
 public:
  AvroPlan(const RegisteredSchema& schema, const Target& target) : schema_(schema), target_(target) {
    // A key is often a bare string or number, which then is the one column that there is.
    const Node& root = schema_.root().without_null();
    const bool is_bare = root.kind != Kind::Union && (root.kind != Kind::Record || root.meaning != TypeId::Unknown);
    root_ = compile(schema_.root(), is_bare && target.columns.size() == 1 ? target.wanted.children[0] : target.wanted);
  }

  void read(Input body, Reading& reading) override {
    ValueReader reader{body, reading};
    run(*root_, reader);
    if (const size_t left = reader.input.rest().size(); left > 0) {
      throw malformed(
          fmt::format("the record goes on for {} {} after its last field", left, left == 1 ? "byte" : "bytes"));
    }
  }

  bool reads_anything() const override {
    return std::ranges::any_of(steps_, [](const auto& entry) { return !entry.second.columns.empty(); });
  }

 private:
  /// Steps are shared, so that their number does not multiply with the uses of a named type.
  const Step* compile(const Node& type, const Wanted& wanted) {
    const auto [entry, is_new] = steps_.try_emplace({&type, &wanted}, Step{&type, wanted.columns});
    Step& step = entry->second;
    if (!is_new) return &step;
    target_.check(wanted, type.without_null().description, [&](const Destination& to) { return suits(type, to); });
    if (wanted.children.empty() || type.kind == Kind::Null) return &step;

    if (type.kind == Kind::Union) {
      for (const Node* branch : type.parts) {
        step.parts.push_back(branch->kind == Kind::Null ? nullptr : compile_fields(*branch, wanted));
      }
    } else {
      step.parts = compile_fields(type, wanted)->parts;
    }
    return &step;
  }

  const Step* compile_fields(const Node& type, const Wanted& wanted) {
    if (type.kind != Kind::Record) {
      throw Error(sqlstate::kDatatypeMismatch, fmt::format("expected a record, but found {}", type.description));
    }
    const auto [entry, is_new] = field_steps_.try_emplace({&type, &wanted}, Step{&type});
    Step& step = entry->second;
    if (!is_new) return &step;
    const std::vector<const Wanted*> matches = wanted.match(type.names);
    step.parts.resize(matches.size());
    for (size_t i = 0; i < matches.size(); ++i) {
      if (matches[i] == nullptr) continue;
      step.parts[i] = in_field(type.names[i][0], [&] { return compile(*type.parts[i], *matches[i]); });
    }
    return &step;
  }

  void run(const Step& step, ValueReader& reader) const {
    const Node& type = *step.type;
    const Input start = reader.input;
    for (const uint32_t column : step.columns) {
      reader.input = start;
      reader.reading.set(column, reader.read(type, target_.columns[column]));
    }
    if (step.parts.empty()) {
      if (step.columns.empty()) reader.skip(type);
      return;
    }
    reader.input = start;
    const auto run_part = [&](size_t i) {
      step.parts[i] != nullptr ? run(*step.parts[i], reader) : reader.skip(*type.parts[i]);
    };
    if (type.kind == Kind::Union) return run_part(reader.choice(type.parts.size()));
    for (size_t i = 0; i < type.parts.size(); ++i) in_field(type.names[i][0], [&] { run_part(i); });
  }

  using Steps = std::map<std::pair<const Node*, const Wanted*>, Step>;

  const ParsedSchema schema_;
  const Target& target_;
  Steps steps_;
  Steps field_steps_;  ///< These have no columns of their own.
  const Step* root_;
};

std::unique_ptr<Plan> make_plan(const RegisteredSchema& schema, const std::optional<std::string>& /*message*/,
                                const Target& target) {
  return std::make_unique<AvroPlan>(schema, target);
}

}  // namespace

const Dialect kDialect{.name = "Avro", .registry_type = "AVRO", .make_plan = make_plan};

}  // namespace avro

std::unique_ptr<RecordDecoder> open_avro_decoder(const RecordSpec& spec, ConnectorOptions& options) {
  return typed::open_decoder(avro::kDialect, spec, options);
}

}  // namespace freshet
