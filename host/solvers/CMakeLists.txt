wac_library(solvers wac_device)

add_subdirectory(ceres)
add_subdirectory(conformance)
