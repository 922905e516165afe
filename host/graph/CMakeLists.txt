wac_library(graph wac_core)

add_subdirectory(onnx)
