#pragma once

#include "connectors/kafka/consumer.h"
#include "connectors/kafka/source_setup.h"

namespace freshet::kafka {

/// Makes the chunks of earlier polls again, as Source::reread() says.
class Rereader {
 public:
  Rereader(SourceSetup& setup, size_t partitions, std::stop_token stop);

  std::vector<SourceChunk> reread(const Recipe& recipe, Arena& arena);

 private:
  Consumer::Range surviving(const Stretch& stretch) const;
  void read(Consumer::Range range, Records& records, Arena& arena);

  SourceSetup& setup_;
  std::stop_token stop_;
  Consumer consumer_;
  RecordsPool pool_;
};

}  // namespace freshet::kafka
