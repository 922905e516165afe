find_package(Perl REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(ZLIB REQUIRED)
find_library(STEMMER_LIBRARY stemmer REQUIRED)
pkg_check_modules(text_utf8proc REQUIRED IMPORTED_TARGET libutf8proc)

# Debian packages Snowball's stop words only as a Perl module.
execute_process(
  COMMAND ${PERL_EXECUTABLE} -MLingua::StopWords=getStopWords
          -e [[print qq("$_",\n) for sort keys %{getStopWords('en')}]]
  OUTPUT_VARIABLE stop_words COMMAND_ERROR_IS_FATAL ANY)
file(CONFIGURE OUTPUT stop_words.inc CONTENT "${stop_words}")

wac_library(descriptions wac_cpu wac_io wac_photos
  PkgConfig::text_utf8proc ${STEMMER_LIBRARY} tsl::robin_map ZLIB::ZLIB)
target_include_directories(wac_descriptions PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
