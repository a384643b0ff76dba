find_path(CLI11_INCLUDE_DIR CLI/CLI.hpp PATHS "${TENSPACE_PACKED_HEADERS}" REQUIRED)

foreach(program denoise info)
  add_executable(tenspace-${program} ${program}.cpp)
  target_link_libraries(tenspace-${program} PRIVATE tenspace::tenspace)
  set_target_properties(tenspace-${program} PROPERTIES
    INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
    INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tenspace-${program})
endforeach()
target_include_directories(tenspace-denoise SYSTEM PRIVATE "${CLI11_INCLUDE_DIR}")
