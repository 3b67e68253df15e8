#include "fuzz/schema_target.h"

void freshet::fuzz::run(std::string_view input) { run_format("avro", "AVRO", input); }
