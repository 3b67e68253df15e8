freshet_library(engine PUBLIC freshet_common
                PRIVATE freshet_connectors freshet_executor freshet_formats freshet_parser freshet_planner spdlog::spdlog)
