#include "formats/protobuf/proto_files.h"

#include <fmt/format.h>
#include <google/protobuf/compiler/parser.h>
#include <google/protobuf/io/tokenizer.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>

#include "common/error.h"

namespace freshet::protobuf {
namespace {

namespace pb = google::protobuf;

constexpr char kMainFile[] = "(schema)";
constexpr int kMaxDepth = 30;

/// Files that registries know without a reference, as far as reading needs them. libprotobuf has google/protobuf/*.
constexpr std::pair<std::string_view, std::string_view> kCommonFiles[] = {
    {"google/type/date.proto",
     R"(syntax = "proto3"; package google.type; message Date { int32 year = 1; int32 month = 2; int32 day = 3; })"},
    {"google/type/timeofday.proto", R"(syntax = "proto3"; package google.type;
        message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; })"},
    {"confluent/type/decimal.proto", R"(syntax = "proto3"; package confluent.type;
        message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; })"},
};

/// Keeps the first error. Exceptions must not pass through libprotobuf.
class Errors final : public pb::io::ErrorCollector, public pb::DescriptorPool::ErrorCollector {
 public:
  explicit Errors(const std::string& file) : file_(file) {}

  void AddError(int line, int column, const std::string& message) override {
    if (first_.empty()) first_ = fmt::format("line {}, column {}: {}", line + 1, column + 1, message);
  }

  void AddError(const std::string& /*file*/, const std::string& element, const pb::Message* /*declaration*/,
                ErrorLocation /*part*/, const std::string& message) override {
    if (first_.empty()) first_ = fmt::format("{}: {}", element, message);
  }

  void throw_if_any() {
    if (first_.empty()) return;
    if (first_.ends_with('.')) first_.pop_back();
    std::ranges::replace_if(
        first_, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');  // It may quote any bytes.
    const std::string place = file_ == kMainFile ? "" : fmt::format(" \"{}\"", file_);
    throw Error(sqlstate::kInvalidParameterValue, fmt::format("invalid schema{}: {}", place, first_));
  }

 private:
  const std::string& file_;
  std::string first_;
};

/// libprotobuf has no limits of its own. It recurses into braces, and into angle brackets in the values of options, and
/// takes quadratic time over the parts of a name.
void check_depth(std::string_view text, Errors& errors) {
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokens(&stream, &errors);
  for (int braces = 0, angles = 0, dots = 0; tokens.Next();) {
    const pb::io::Tokenizer::Token& token = tokens.current();
    braces = std::max(0, braces + int{token.text == "{"} - int{token.text == "}"});
    angles = std::max(0, angles + int{token.text == "<"} - int{token.text == ">"});
    dots = token.text == ";" || token.text == "=" || token.text == "{" || token.text == "}"
               ? 0
               : dots + int{token.text == "."};
    if (braces + angles <= kMaxDepth && dots <= 2 * kMaxDepth) continue;
    errors.AddError(token.line, token.column, fmt::format("nested over {} levels deep", kMaxDepth));
    break;
  }
  errors.throw_if_any();
}

}  // namespace

ProtoFiles::ProtoFiles(const RegisteredSchema& schema) : pool_(pb::DescriptorPool::generated_pool()) {
  const pb::LogSilencer quiet;
  // An import that is missing often serves only options, or fields that no column asks for.
  pool_.AllowUnknownDependencies();
  for (const RegisteredSchema::Reference& reference : schema.references) {
    pb::FileDescriptorProto file;
    if (pool_.FindFileByName(reference.name) == nullptr) build(reference.name, reference.text, file);
  }
  main_ = build(kMainFile, schema.text, declarations_);
}

const pb::FileDescriptor* ProtoFiles::build(const std::string& name, std::string_view text,
                                            pb::FileDescriptorProto& file) {
  Errors errors(name);
  check_depth(text, errors);
  pb::io::ArrayInputStream stream(text.data(), static_cast<int>(text.size()));
  pb::io::Tokenizer tokens(&stream, &errors);
  pb::compiler::Parser parser;
  parser.RecordErrorsTo(&errors);
  if (!parser.Parse(&tokens, &file)) errors.AddError(0, 0, "it does not parse");
  errors.throw_if_any();
  file.set_name(name);
  file.clear_source_code_info();

  for (const auto& [path, common_text] : kCommonFiles) {
    const std::string import(path);
    if (std::ranges::count(file.dependency(), import) == 0 || pool_.FindFileByName(import) != nullptr) continue;
    pb::FileDescriptorProto common;
    build(import, common_text, common);
  }
  const pb::FileDescriptor* built = pool_.BuildFileCollectingErrors(file, &errors);
  if (built == nullptr) errors.AddError(0, 0, "it does not compile");
  errors.throw_if_any();
  return built;
}

}  // namespace freshet::protobuf
