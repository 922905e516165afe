find_package(Ceres REQUIRED GLOBAL)

wac_library(solvers wac_device)

add_library(wac_ceres MODULE ceres/minimize.cpp)
target_link_libraries(wac_ceres PRIVATE wac_flags Ceres::ceres)
add_dependencies(wac_solvers wac_ceres)
install(TARGETS wac_ceres LIBRARY DESTINATION lib)

add_subdirectory(conformance)
