# Compiles the scripts and templates into the program, so that it runs from any folder.
find_program(COMPILE_RESOURCES glib-compile-resources REQUIRED)
file(GLOB assets CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     probes/*.bt netns/*.ip bench/templates/*)
list(TRANSFORM assets REPLACE "(.+)" "<file>\\1</file>" OUTPUT_VARIABLE entries)
string(JOIN "" entries ${entries})
file(CONFIGURE OUTPUT assets.xml
     CONTENT "<gresources><gresource prefix=\"/\">${entries}</gresource></gresources>")

set(assets_source ${PROJECT_BINARY_DIR}/assets.c)
add_custom_command(
  OUTPUT ${assets_source}
  COMMAND ${COMPILE_RESOURCES} --generate-source --c-name assets
          --sourcedir ${PROJECT_SOURCE_DIR} --target ${assets_source} assets.xml
  DEPENDS ${assets} ${PROJECT_BINARY_DIR}/assets.xml
  VERBATIM)
set_source_files_properties(${assets_source} PROPERTIES COMPILE_OPTIONS -w)
