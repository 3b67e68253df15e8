find_package(simdjson REQUIRED)
freshet_library(formats PUBLIC freshet_catalog freshet_functions PRIVATE simdjson::simdjson)
