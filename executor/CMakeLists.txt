freshet_library(executor PUBLIC freshet_catalog freshet_codegen freshet_storage PRIVATE Boost::headers)
