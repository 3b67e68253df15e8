# freshet_bitcode(NAME sources...)
# Compiles sources of the current folder to LLVM bitcode, for optimised kernels to inline. The target NAME_bitcode
# builds the files, and their paths join the global property FRESHET_BITCODE. The flags are the same in every build
# type, since compiled kernels carry no sanitizer. Nothing is fused, so inlined and called code round alike.
function(freshet_bitcode name)
  set(outputs "")
  foreach(source ${ARGN})
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE relative)
    set(output ${PROJECT_BINARY_DIR}/bitcode/${relative}.bc)
    cmake_path(GET output PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(
      OUTPUT ${output}
      COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${CMAKE_CXX_COMPILER} -std=c++${CMAKE_CXX_STANDARD} -O2 -DNDEBUG -emit-llvm
              -ffp-contract=off
              -I${PROJECT_SOURCE_DIR} -MD -MT ${output} -MF ${output}.d -c ${source} -o ${output}
      DEPENDS ${source}
      DEPFILE ${output}.d
      COMMENT "Building bitcode ${relative}.bc"
      VERBATIM)
    list(APPEND outputs ${output})
  endforeach()
  add_custom_target(${name}_bitcode DEPENDS ${outputs})
  set_property(GLOBAL APPEND PROPERTY FRESHET_BITCODE ${outputs})
endfunction()
