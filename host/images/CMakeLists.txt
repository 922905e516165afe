wac_library(images wac_solvers wac_io)
