freshet_library(common PUBLIC fmt::fmt Threads::Threads PRIVATE spdlog::spdlog xxhash)
