# The Python package: in the build folder under python/, and in a wheel if scikit-build-core drives the build.
if(SKBUILD)
  set_target_properties(mixbound mixbound_program PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET mixbound PROPERTY VERSION) # a wheel holds no links
  set_property(TARGET mixbound PROPERTY SOVERSION)
  install(TARGETS mixbound DESTINATION mixbound)
  install(TARGETS mixbound_program DESTINATION ${SKBUILD_SCRIPTS_DIR})
  return()
endif()

set(PACKAGE ${PROJECT_BINARY_DIR}/python/mixbound)
file(GLOB PYTHON_SOURCES CONFIGURE_DEPENDS python/mixbound/*.py python/mixbound/py.typed)
add_custom_target(mixbound_python ALL
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PACKAGE}
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${PYTHON_SOURCES} ${PACKAGE}
  COMMAND ${CMAKE_COMMAND} -E create_symlink ../../$<TARGET_FILE_NAME:mixbound> ${PACKAGE}/libmixbound.so
  VERBATIM)
add_dependencies(mixbound_python mixbound)
