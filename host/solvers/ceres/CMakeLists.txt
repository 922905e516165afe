find_package(Ceres QUIET GLOBAL)
wac_optional_part(CERES Ceres Ceres_FOUND)

add_library(wac_ceres MODULE minimize.cpp)
target_link_libraries(wac_ceres PRIVATE wac_flags Ceres::ceres)
add_dependencies(wac_solvers wac_ceres)
install(TARGETS wac_ceres LIBRARY DESTINATION lib)
