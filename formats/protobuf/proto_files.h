#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>

#include <string>

#include "formats/schema_registry.h"

namespace freshet::protobuf {

/// A .proto file and all that it imports, as libprotobuf has parsed and checked them.
class ProtoFiles {
 public:
  /// Throws the first error, with its file and line.
  explicit ProtoFiles(const RegisteredSchema& schema);

  const google::protobuf::FileDescriptor& main() const { return *main_; }

  /// The main file as it was written, before its options took effect.
  const google::protobuf::FileDescriptorProto& declarations() const { return declarations_; }

 private:
  const google::protobuf::FileDescriptor* build(const std::string& name, std::string_view text,
                                                google::protobuf::FileDescriptorProto& file);

  google::protobuf::DescriptorPool pool_;
  google::protobuf::FileDescriptorProto declarations_;
  const google::protobuf::FileDescriptor* main_;
};

}  // namespace freshet::protobuf
