# Labels: unit (C), cli (pytest), heavy (long, or needs a browser, Slurm or packaging tools), fuzz, and variant (for
# the build with clang, sanitizers and no MPI).
set(MIXBOUND_PYTHON python3 CACHE STRING "A Python that has pytest, xarray, h5py, SciPy and scikit-learn")
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)
if(MIXBOUND_FUZZ)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

file(GLOB UNIT_TESTS CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${UNIT_TESTS})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE mixbound_objects ${CMOCKA_LIBRARY})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES LABELS unit TIMEOUT 900)
endforeach()
target_include_directories(test_philox SYSTEM PRIVATE ${RANDOM123_INCLUDE_DIR})
target_sources(test_instruction_sets PRIVATE unit/emulated_avx512.c)
set_source_files_properties(unit/emulated_avx512.c PROPERTIES COMPILE_OPTIONS "-O1;-Wno-psabi")
target_sources(test_parsers PRIVATE fuzz/parsers.c)
target_link_options(test_allocation PRIVATE LINKER:--wrap=calloc,--wrap=realloc,--wrap=free)
target_link_options(test_blas PRIVATE LINKER:--wrap=cblas_dgemm,--wrap=LAPACKE_dtrtri_work)
target_link_options(test_estimator PRIVATE LINKER:--wrap=mxb_estimators)
# LLVM's OpenMP runtime leaks its own record of a thread when a team that it has kept is resized.
set_tests_properties(test_estimator PROPERTIES ENVIRONMENT KMP_HOT_TEAMS_MAX_LEVEL=0)
if(MIXBOUND_MPI AND MPI_C_FOUND)
  set(ON_ONE_NODE OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
                  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo)
  add_test(NAME test_estimator_on_ranks COMMAND mpirun -n 3 $<TARGET_FILE:test_estimator> ranks)
  set_tests_properties(test_estimator_on_ranks PROPERTIES LABELS unit TIMEOUT 300 ENVIRONMENT "${ON_ONE_NODE}")
endif()

# fuzz_NAME CORPUS runs for as long as one likes; the test is a short run from the seeds.
foreach(parser formula study matrix edges series columns tally)
  if(MIXBOUND_FUZZ)
    add_executable(fuzz_${parser} fuzz/target.c fuzz/parsers.c)
    target_compile_definitions(fuzz_${parser} PRIVATE PARSER="${parser}")
    target_link_libraries(fuzz_${parser} PRIVATE mixbound_objects -fsanitize=fuzzer)
    add_test(NAME fuzz_${parser} COMMAND fuzz_${parser} -seed=1 -runs=5000)
    set_tests_properties(fuzz_${parser} PROPERTIES LABELS fuzz)
  endif()
endforeach()

# Tests run side by side, so a thread that waits must give way.
function(add_pytest name label)
  add_test(NAME ${name} COMMAND ${MIXBOUND_PYTHON} -B -m pytest -q -p no:cacheprovider ${ARGN}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 1200
                       ENVIRONMENT "MIXBOUND=$<TARGET_FILE:mixbound_program>;OMP_WAIT_POLICY=passive")
endfunction()

set(APART browser slurm package without_mpi)
list(TRANSFORM APART REPLACE ".+" "--ignore=test_\\0.py")
add_pytest(quick_tests cli -n auto --maxprocesses=4 -m "not thorough" ${APART})
add_pytest(thorough_tests heavy -n auto --maxprocesses=4 -m thorough ${APART})
set_tests_properties(quick_tests thorough_tests PROPERTIES RUN_SERIAL ON TIMEOUT 2400)
foreach(name browser slurm package)
  add_pytest(test_${name} heavy test_${name}.py)
endforeach()
add_pytest(test_without_mpi variant test_without_mpi.py)
foreach(name engines continuous readers study learn)
  add_pytest(sanitized_${name} variant test_${name}.py -k "not slow and not real")
endforeach()
