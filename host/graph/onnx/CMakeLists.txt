# Debian's ONNXConfig.cmake names files that libonnx-dev lacks.
find_library(onnx_proto_library onnx_proto)
pkg_check_modules(protobuf QUIET IMPORTED_TARGET protobuf)
wac_optional_part(EXPORT "ONNX and Protocol Buffers" onnx_proto_library protobuf_FOUND)

add_library(wac_onnx MODULE serialize.cpp)
target_compile_definitions(wac_onnx PRIVATE ONNX_NAMESPACE=onnx ONNX_ML=1 WAC_VERSION="${PROJECT_VERSION}")
target_link_libraries(wac_onnx PRIVATE wac_flags ${onnx_proto_library} PkgConfig::protobuf)
add_dependencies(wac_graph wac_onnx)
install(TARGETS wac_onnx LIBRARY DESTINATION lib)
