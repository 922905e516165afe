find_package(Eigen3 3.4 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)

# Under pip, its own interpreter is used.
if(NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${WAC_DEPS}/bin/python)
endif()
find_package(Python 3.9 REQUIRED COMPONENTS Interpreter)

# Debian 12's OpenBLAS predates current processors. The build that NumPy uses knows them, and its
# symbols carry a prefix, so it cannot be confused with another BLAS in the process.
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import scipy_openblas32 as b; print(b.get_lib_dir(), end='')"
  OUTPUT_VARIABLE openblas_lib COMMAND_ERROR_IS_FATAL ANY)
find_package(OpenBLAS REQUIRED CONFIG PATHS ${openblas_lib}/cmake/openblas NO_DEFAULT_PATH)
file(COPY ${OpenBLAS_LIBRARIES} DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(FILES ${OpenBLAS_LIBRARIES} DESTINATION lib)

set(eigen_definitions EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE)
foreach(routine axpy gemm gemv symm symv syrk trmm trmv trsm)
  foreach(precision s d)
    list(APPEND eigen_definitions ${precision}${routine}_=scipy_${precision}${routine}_)
  endforeach()
endforeach()
add_library(eigen_over_openblas INTERFACE)
target_compile_definitions(eigen_over_openblas INTERFACE ${eigen_definitions})
target_link_libraries(eigen_over_openblas INTERFACE Eigen3::Eigen OpenBLAS::OpenBLAS)

if(WAC_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  enable_testing()
endif()
