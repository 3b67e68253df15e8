freshet_library(storage PUBLIC freshet_common PRIVATE rocksdb xxhash)
