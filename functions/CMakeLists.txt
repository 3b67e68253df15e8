find_package(OpenSSL REQUIRED COMPONENTS Crypto)
freshet_library(functions PUBLIC freshet_common PRIVATE Boost::headers OpenSSL::Crypto cctz re2)
target_compile_options(freshet_functions PRIVATE -ffp-contract=off)
set_source_files_properties(system_functions.cpp PROPERTIES COMPILE_DEFINITIONS FRESHET_VERSION="${PROJECT_VERSION}")
target_compile_definitions(functions_test PRIVATE FRESHET_RECORDED_CASES="${CMAKE_CURRENT_SOURCE_DIR}/testdata/cases.tsv"
                           FRESHET_RECORDED_BYTES="${CMAKE_CURRENT_SOURCE_DIR}/testdata/binary.tsv")

# The hot files, whose functions optimised kernels inline.
freshet_bitcode(functions accumulators.cpp comparisons.cpp float_sums.cpp numbers/arithmetic.cpp
                numbers/decimal_functions.cpp numbers/number_casts.cpp time/arithmetic.cpp time/casts.cpp
                time/windows.cpp)

# Lists the register_NAME function of each file, so that a new file needs no mention elsewhere.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
set(registrars "")
foreach(source ${sources})
  file(STRINGS ${source} lines REGEX "^void register_[a-z0-9_]+\\(Registry& registry\\)")
  if(lines MATCHES "register_[a-z0-9_]+")
    string(APPEND registrars "FRESHET_REGISTER(${CMAKE_MATCH_0})\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT registrars.inc CONTENT "${registrars}")
target_include_directories(freshet_functions PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
