cmake_minimum_required(VERSION 3.18)
project(dropbench VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "What an XDP ruleset and each tail call in it cost per packet")

option(DROPBENCH_WERROR "Treat warnings as errors" OFF)
option(DROPBENCH_SANITIZE "Build with ASan and UBSan" OFF)
option(BUILD_TESTING "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
                    -Wno-unused-parameter -Wno-missing-field-initializers
                    "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(DROPBENCH_WERROR)
  add_compile_options(-Werror)
endif()
if(DROPBENCH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBS REQUIRED IMPORTED_TARGET
                  glib-2.0>=2.74 gio-2.0 jansson libbpf>=1.1 libxdp libpcap gsl zlib)

include(cmake/assets.cmake)

file(GLOB core_sources CONFIGURE_DEPENDS src/*/*.c)
list(FILTER core_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(core STATIC ${core_sources} ${assets_source})
target_include_directories(core PUBLIC src)
target_compile_definitions(core PUBLIC DROPBENCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(core PUBLIC PkgConfig::LIBS m)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(dropbench ${cli_sources})
target_link_libraries(dropbench PRIVATE core)

include(cmake/package.cmake OPTIONAL)
include(cmake/fuzz.cmake OPTIONAL)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
