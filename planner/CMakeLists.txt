freshet_library(planner PUBLIC freshet_catalog TEST freshet_parser)
