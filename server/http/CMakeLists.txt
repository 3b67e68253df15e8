find_package(ZLIB REQUIRED)

freshet_library(http PUBLIC freshet_gate PRIVATE freshet_console freshet_formats spdlog::spdlog xxhash ZLIB::ZLIB)
