# Builds on its own against an installed mixbound, or as part of the project.
cmake_minimum_required(VERSION 3.18)
project(mixbound_examples C CXX)
if(NOT TARGET mixbound::mixbound)
  find_package(mixbound 1 REQUIRED)
endif()

foreach(source run_study.c own_chain.c online.cpp)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE mixbound::mixbound m)
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES LABELS example)
endforeach()
