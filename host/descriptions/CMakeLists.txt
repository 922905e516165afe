find_package(tsl-robin-map REQUIRED)
find_package(ZLIB REQUIRED)
find_library(STEMMER_LIBRARY stemmer REQUIRED)
pkg_check_modules(text_utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# Snowball's library leaves out its stop words. Sphinx carries them unchanged.
execute_process(COMMAND ${Python_EXECUTABLE} -X utf8 -c [[
import pkgutil, sphinx.search
for entry in sphinx.search.languages.values():
    language = pkgutil.resolve_name(entry) if isinstance(entry, str) else entry
    print('{"%s", "%s"},' % (language.language_name.lower(), " ".join(sorted(language.stopwords))))
]] OUTPUT_VARIABLE stop_words COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT stop_words.inc CONTENT "${stop_words}")

wac_library(descriptions wac_cpu wac_io wac_photos
  PkgConfig::text_utf8proc ${STEMMER_LIBRARY} tsl::robin_map ZLIB::ZLIB)
target_include_directories(wac_descriptions PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
