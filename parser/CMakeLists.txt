freshet_library(parser PUBLIC freshet_common PRIVATE freshet_grammar TEST freshet_grammar)
target_compile_definitions(parser_test PRIVATE FRESHET_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")
