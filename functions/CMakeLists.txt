freshet_library(functions PUBLIC freshet_common PRIVATE Boost::headers)
target_compile_options(freshet_functions PRIVATE -ffp-contract=off)
set_source_files_properties(system_functions.cpp PROPERTIES COMPILE_DEFINITIONS FRESHET_VERSION="${PROJECT_VERSION}")
target_compile_definitions(functions_test PRIVATE FRESHET_RECORDED_CASES="${CMAKE_CURRENT_SOURCE_DIR}/testdata/cases.tsv")

# The hot files, whose functions optimised kernels inline.
freshet_bitcode(functions accumulators.cpp arithmetic.cpp comparisons.cpp decimal_functions.cpp float_sums.cpp
                number_casts.cpp time_arithmetic.cpp time_casts.cpp windows.cpp)
