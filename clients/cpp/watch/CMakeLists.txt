find_package(CLI11 REQUIRED)

freshet_library(watch PUBLIC freshet_client PRIVATE CLI11::CLI11 fmt::fmt)
# Parsing flags takes no time, and optimising CLI11 takes a lot.
set_source_files_properties(options.cpp PROPERTIES COMPILE_OPTIONS "-Xclang;-disable-llvm-passes")
