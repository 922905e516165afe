find_library(B64_LIBRARY b64 REQUIRED)
find_library(STB_LIBRARY stb REQUIRED)

wac_library(commands wac_evaluation wac_export wac_photos ${B64_LIBRARY} ${STB_LIBRARY})
