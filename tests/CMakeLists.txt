pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${support_sources})
target_include_directories(support PUBLIC .)
target_compile_definitions(support PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(support PUBLIC core PkgConfig::CMOCKA)

# tests/MODULE/test_NAME.c is the test MODULE/NAME.
file(GLOB units CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS units)
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1/\\2" name ${source})
  string(REPLACE "/" "_" target "test_${name}")
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE support)
  add_test(NAME ${name} COMMAND ${target})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 300 RESOURCE_LOCK host)
endforeach()

# tests/e2e/NAME.sh and tests/system/NAME.sh drive the built program. Status 77 is a skip.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} e2e/*.sh system/*.sh)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "\\.sh$" "" name ${script})
  get_filename_component(label ${script} DIRECTORY)
  add_test(NAME ${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 900 SKIP_RETURN_CODE 77
                       ENVIRONMENT DROPBENCH=$<TARGET_FILE:dropbench> RESOURCE_LOCK host)
endforeach()

# The longest test has a kernel of its own, so it may run beside the others.
set_tests_properties(system/guest PROPERTIES RESOURCE_LOCK guest COST 1000)
