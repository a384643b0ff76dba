include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/tenspace")
set(private_kokkos "${CMAKE_INSTALL_LIBDIR}/tenspace/kokkos")

install(TARGETS tenspace EXPORT tenspace)
install(EXPORT tenspace NAMESPACE tenspace:: FILE tenspaceTargets.cmake DESTINATION "${package_dir}")
if(TENSPACE_HAS_MPI)
  install(TARGETS tenspace-mpi EXPORT tenspace-mpi)
  install(EXPORT tenspace-mpi NAMESPACE tenspace:: FILE tenspaceMpiTargets.cmake DESTINATION "${package_dir}")
endif()
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

# A Kokkos that we built comes along, out of the way of any other in the prefix.
if(TENSPACE_OWNS_KOKKOS)
  install(DIRECTORY "${TENSPACE_OWN_KOKKOS_PREFIX}/" DESTINATION "${private_kokkos}" USE_SOURCE_PERMISSIONS)
  set(kokkos_hint "${private_kokkos}/lib/cmake/Kokkos")
  set(kokkos_kernels_hint "${private_kokkos}/lib/cmake/KokkosKernels")
else()
  set(kokkos_hint "${Kokkos_DIR}")
  set(kokkos_kernels_hint "${KokkosKernels_DIR}")
endif()

configure_package_config_file(cmake/tenspaceConfig.cmake.in tenspaceConfig.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS kokkos_hint kokkos_kernels_hint)
write_basic_package_version_file(tenspaceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/tenspaceConfig.cmake" "${PROJECT_BINARY_DIR}/tenspaceConfigVersion.cmake"
  cmake/find_vendors.cmake cmake/kokkos_launcher.cmake DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "tenspace-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  include(CPack)
endif()
