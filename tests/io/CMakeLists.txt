# The tests write their own compressed, MATLAB and HDF5 files.
pkg_check_modules(fixture_libraries REQUIRED IMPORTED_TARGET hdf5 libzip matio zlib)

wac_test(io wac_io PkgConfig::fixture_libraries)
add_dependencies(io_test wac_matlab)
