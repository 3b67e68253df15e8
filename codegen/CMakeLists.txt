enable_language(ASM)

find_program(LLVM_CONFIG llvm-config-19 REQUIRED)
foreach(folder includedir libdir bindir)
  execute_process(COMMAND ${LLVM_CONFIG} --${folder} OUTPUT_VARIABLE llvm_${folder} OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
find_library(LLVM_LIBRARY LLVM-19 PATHS ${llvm_libdir} REQUIRED)

freshet_library(codegen PUBLIC freshet_plan Threads::Threads PRIVATE ${LLVM_LIBRARY} ${CMAKE_DL_LIBS} spdlog::spdlog)
target_include_directories(freshet_codegen SYSTEM PRIVATE ${llvm_includedir})

freshet_bitcode(codegen runtime.cpp)
get_property(parts GLOBAL PROPERTY FRESHET_BITCODE)
set(library ${PROJECT_BINARY_DIR}/bitcode/library.bc)
add_custom_command(OUTPUT ${library} COMMAND ${llvm_bindir}/llvm-link ${parts} -o ${library} DEPENDS ${parts} VERBATIM)
add_dependencies(freshet_codegen functions_bitcode codegen_bitcode)
target_sources(freshet_codegen PRIVATE bitcode.S)
set_source_files_properties(bitcode.S PROPERTIES OBJECT_DEPENDS ${library} COMPILE_DEFINITIONS
                                                 FRESHET_BITCODE_FILE="${library}")
