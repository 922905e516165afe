pkg_check_modules(photos_libraries REQUIRED IMPORTED_TARGET libutf8proc libxxhash)

# The program refuses a module that was built from another header.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS photo_module.h)
file(SHA1 ${CMAKE_CURRENT_SOURCE_DIR}/photo_module.h interface_version)
add_compile_definitions(WAC_PHOTO_INTERFACE_VERSION="${interface_version}")

wac_library(photos wac_io nlohmann_json::nlohmann_json PkgConfig::photos_libraries)
target_compile_definitions(wac_photos PRIVATE XXH_STATIC_LINKING_ONLY)

add_subdirectory(module)
