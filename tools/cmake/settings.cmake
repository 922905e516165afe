if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree has the installed layout, so one run path finds the modules in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# A run path that CMake must rewrite is padded with empty entries, which mean the working folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../lib")

# A module refuses a program that was built from other kernel headers.
file(GLOB kernel_headers ${PROJECT_SOURCE_DIR}/kernels/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_headers})
foreach(header ${kernel_headers})
  file(SHA1 ${header} digest)
  string(SHA1 WAC_INTERFACE_VERSION "${WAC_INTERFACE_VERSION}${digest}")
endforeach()

# Loops with exp, sqrt and conditions vectorize only without errno and traps. NaN is kept.
add_library(wac_flags INTERFACE)
target_include_directories(wac_flags INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(wac_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-fno-math-errno;-fno-trapping-math;-fopenmp-simd>"
  "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>"  # a false alarm in unity builds
  "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<BOOL:${WAC_WERROR}>>:-Werror>")
