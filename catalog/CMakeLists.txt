freshet_library(catalog PUBLIC freshet_plan)
