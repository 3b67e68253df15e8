#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace freshet {

/// How far a source has come. A sink has one only once it has dropped rows, to say in which generation it did.
/// Members are stored by position: add at the end.
struct ConnectorProgress {
  struct Partition {
    int32_t id = 0;
    int64_t greatest_time = 0;

    void fields(auto& archive) { archive(id, greatest_time); }
  };

  uint32_t generation = 0;  ///< As in ConnectorLink.
  std::string position;
  std::vector<Partition> partitions;
  bool loaded = false;
  uint64_t rows_read = 0;
  uint64_t dead_letters = 0;

  void fields(auto& archive) { archive(generation, position, partitions, loaded, rows_read, dead_letters); }
};

}  // namespace freshet
