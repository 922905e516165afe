wac_library(evaluation wac_model)
