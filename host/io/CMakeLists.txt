# zlib is libzip's own.
pkg_check_modules(io_libraries REQUIRED IMPORTED_TARGET libutf8proc libxxhash libzip zlib)
find_library(csv_library csv REQUIRED)
find_package(Iconv REQUIRED)

wac_library(io wac_core)
target_link_libraries(wac_io PRIVATE
  PkgConfig::io_libraries ${csv_library} Iconv::Iconv nlohmann_json::nlohmann_json)

add_subdirectory(matlab)
