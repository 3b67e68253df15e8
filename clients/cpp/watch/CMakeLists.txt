find_package(CLI11 REQUIRED)

freshet_library(watch PUBLIC freshet_client PRIVATE CLI11::CLI11 fmt::fmt)
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
