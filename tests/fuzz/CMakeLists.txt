# Each .cpp here is the libFuzzer program fuzz_<name>. tools/fuzz builds and runs them.
option(WAC_FUZZ "Build the fuzz targets; needs Clang" OFF)
if(NOT WAC_FUZZ)
  return()
endif()

# A target links the library of each host/ folder whose headers it includes.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
  cmake_path(GET source STEM name)
  file(STRINGS ${source} libraries REGEX "^#include \"host/")
  list(TRANSFORM libraries REPLACE "^#include \"host/([^/]+)/.*" "wac_\\1")
  add_executable(fuzz_${name} ${source})
  target_link_libraries(fuzz_${name} PRIVATE ${libraries})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()

find_package(JPEG REQUIRED)
target_sources(fuzz_jpeg PRIVATE ${PROJECT_SOURCE_DIR}/host/photos/module/jpeg_damage.cpp)
target_link_libraries(fuzz_jpeg PRIVATE JPEG::JPEG)
add_dependencies(fuzz_matlab wac_matlab)
