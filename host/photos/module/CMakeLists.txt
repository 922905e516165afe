find_package(JPEG QUIET)
pkg_check_modules(vips QUIET IMPORTED_TARGET vips>=8.13)
pkg_check_modules(heif QUIET IMPORTED_TARGET libheif>=1.13)
pkg_check_modules(sentencepiece QUIET IMPORTED_TARGET GLOBAL sentencepiece)
wac_optional_part(PHOTOS "libvips, libjpeg, libheif and SentencePiece"
  JPEG_FOUND vips_FOUND heif_FOUND sentencepiece_FOUND)

set(WAC_ONNXRUNTIME ${WAC_DEPS}/onnxruntime CACHE PATH "Where tools/install-onnxruntime put it")
# pip builds from a fresh copy, where tools/setup has not run.
if(SKBUILD AND NOT EXISTS ${WAC_ONNXRUNTIME})
  set(WAC_ONNXRUNTIME ${PROJECT_BINARY_DIR}/onnxruntime)
  execute_process(COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/install-onnxruntime ${WAC_ONNXRUNTIME})
endif()
file(GLOB onnxruntime CONFIGURE_DEPENDS ${WAC_ONNXRUNTIME}/libonnxruntime.so.1)
wac_optional_part(PHOTOS "ONNX Runtime" onnxruntime)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(wac_photo_module MODULE ${sources})
wac_unity(wac_photo_module)
set_target_properties(wac_photo_module PROPERTIES OUTPUT_NAME wac_photos)
target_include_directories(wac_photo_module SYSTEM PRIVATE ${WAC_ONNXRUNTIME}/include)
target_link_libraries(wac_photo_module PRIVATE
  wac_flags fmt::fmt JPEG::JPEG PkgConfig::vips PkgConfig::heif sentencepiece ${CMAKE_DL_LIBS})
target_compile_definitions(wac_photo_module PRIVATE ORT_API_MANUAL_INIT)
add_dependencies(wac_photos wac_photo_module)

install(TARGETS wac_photo_module LIBRARY DESTINATION lib)
file(COPY ${onnxruntime} DESTINATION ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
install(FILES ${onnxruntime} DESTINATION lib)
install(FILES ${WAC_ONNXRUNTIME}/LICENSE ${WAC_ONNXRUNTIME}/ThirdPartyNotices.txt
        DESTINATION share/licenses/onnxruntime)
