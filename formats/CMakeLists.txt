find_package(simdjson REQUIRED)
freshet_library(formats PUBLIC freshet_catalog freshet_functions PRIVATE simdjson::simdjson)

find_package(Protobuf REQUIRED)
target_link_libraries(freshet_formats PRIVATE protobuf::libprotobuf)
target_compile_definitions(formats_test PRIVATE
                           FRESHET_RECORDED_RECORDS="${CMAKE_CURRENT_SOURCE_DIR}/typed/testdata/cases.json")
