pkg_check_modules(matlab_libraries QUIET IMPORTED_TARGET hdf5 matio)
find_library(hdf5_cpp_library hdf5_cpp HINTS ${matlab_libraries_LIBRARY_DIRS})
wac_optional_part(MATLAB "matio and HDF5" matlab_libraries_FOUND hdf5_cpp_library)

add_library(wac_matlab MODULE hdf5_file.cpp hdf5_rows.cpp
  matlab73_file.cpp matlab_file.cpp matlab_values.cpp)
target_link_libraries(wac_matlab PRIVATE wac_io ${hdf5_cpp_library} PkgConfig::matlab_libraries)
wac_unity(wac_matlab)
install(TARGETS wac_matlab LIBRARY DESTINATION lib)
