foreach(program denoise reconstruct info)
  add_executable(tenspace-${program} ${program}.cpp)
  set_target_properties(tenspace-${program} PROPERTIES
    INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  target_include_directories(tenspace-${program} SYSTEM PRIVATE "${CLI11_INCLUDE_DIR}")
  install(TARGETS tenspace-${program})
endforeach()
target_link_libraries(tenspace-denoise PRIVATE $<TARGET_NAME_IF_EXISTS:tenspace-distributed> tenspace-solvers)
target_link_libraries(tenspace-reconstruct PRIVATE $<TARGET_NAME_IF_EXISTS:tenspace-distributed> tenspace-solvers tenspace-imaging)
target_link_libraries(tenspace-info PRIVATE tenspace::tenspace)
