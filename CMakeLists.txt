cmake_minimum_required(VERSION 3.18)
project(mixbound VERSION 1.0.0 LANGUAGES C
        DESCRIPTION "Monte Carlo tests of high-probability bounds for SGD on Markov samples")

option(MIXBOUND_MPI "Share runs among MPI ranks, if MPI is found" ON)
option(MIXBOUND_TESTS "Build the tests, the examples and the benchmarks' C peer" OFF)
option(MIXBOUND_WERROR "Treat warnings in the source as errors" OFF)
option(MIXBOUND_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(MIXBOUND_FUZZ "Build the libFuzzer targets (needs clang and MIXBOUND_TESTS)" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

# No contraction: a fused multiply-add happens only where the source asks for one, so samples are the same on any CPU.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
add_compile_definitions(_GNU_SOURCE)
if(MIXBOUND_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g1)
  add_compile_definitions(MXB_COMPACT)
  add_link_options(-fsanitize=address,undefined)
endif()
set(STRICT_WARNINGS -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef
    -Wno-missing-field-initializers $<$<BOOL:${MIXBOUND_WERROR}>:-Werror>)

file(GLOB_RECURSE LIBRARY_SOURCES CONFIGURE_DEPENDS src/*.c)
list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "/src/cli/[^/]*$")
# A file whose name ends with an instruction set is compiled for that set, and is called only where the CPU has it.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_definitions(MXB_HAVE_X86)
  file(GLOB_RECURSE AVX2_SOURCES src/*avx2.c)
  file(GLOB_RECURSE AVX512_SOURCES src/*avx512.c)
  set_source_files_properties(src/base/vmath_avx.c PROPERTIES COMPILE_OPTIONS "-mavx")
  set_source_files_properties(${AVX2_SOURCES} PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(${AVX512_SOURCES} PROPERTIES COMPILE_OPTIONS "-mavx512f;-mavx2;-mfma")
else()
  list(FILTER LIBRARY_SOURCES EXCLUDE REGEX "avx[^/]*$")
endif()

# At -O3 GCC carries stored vectors from one step to the next, on the stack, which doubles the stores.
file(GLOB SIMD_SOURCES src/*/simd/*.c)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  set_property(SOURCE ${SIMD_SOURCES} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O2> -ftree-vectorize)
  # Its own copy of a short block is several times slower than the C library's.
  set_property(SOURCE src/formula/block.c APPEND PROPERTY COMPILE_OPTIONS -fno-builtin-memcpy)
endif()

include(cmake/Catalogue.cmake)
add_library(mixbound_objects OBJECT ${LIBRARY_SOURCES} ${CATALOGUE_SOURCE})
set_target_properties(mixbound_objects PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(mixbound_objects PUBLIC include src)
target_compile_definitions(mixbound_objects PRIVATE MXB_VERSION="${PROJECT_VERSION}")
target_compile_options(mixbound_objects PRIVATE ${STRICT_WARNINGS} $<$<BOOL:${MIXBOUND_FUZZ}>:-fsanitize=fuzzer-no-link>)
target_link_libraries(mixbound_objects PUBLIC mixbound_dependencies)

add_library(mixbound SHARED $<TARGET_OBJECTS:mixbound_objects>)
add_library(mixbound::mixbound ALIAS mixbound)
set_target_properties(mixbound PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(mixbound PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(mixbound PRIVATE mixbound_dependencies)
target_link_options(mixbound PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map LINKER:--as-needed)

# The program holds its own copy of the library, so that it can be copied anywhere.
file(GLOB PROGRAM_SOURCES CONFIGURE_DEPENDS src/cli/*.c)
add_executable(mixbound_program ${PROGRAM_SOURCES})
set_target_properties(mixbound_program PROPERTIES OUTPUT_NAME mixbound)
target_compile_options(mixbound_program PRIVATE ${STRICT_WARNINGS})
target_link_libraries(mixbound_program PRIVATE mixbound_objects)
target_link_options(mixbound_program PRIVATE LINKER:--as-needed $<$<BOOL:${MIXBOUND_FUZZ}>:-fsanitize=fuzzer-no-link>)

include(cmake/Python.cmake)
if(NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
if(MIXBOUND_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
