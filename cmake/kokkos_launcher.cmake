# A Kokkos that was built in CMake's CUDA language gives its flags to files of that language alone. This
# sends C++ files that link it to its compiler too, as every other Kokkos with CUDA does. The installed
# package includes this file too.

if(Kokkos_COMPILE_LANGUAGE STREQUAL CUDA AND TARGET Kokkos::kokkoscore)
  foreach(tenspace_property INTERFACE_COMPILE_OPTIONS INTERFACE_COMPILE_DEFINITIONS)
    get_property(tenspace_flags TARGET Kokkos::kokkoscore PROPERTY ${tenspace_property})
    string(REPLACE "COMPILE_LANGUAGE:CUDA>" "COMPILE_LANGUAGE:CUDA,CXX>" tenspace_flags "${tenspace_flags}")
    set_property(TARGET Kokkos::kokkoscore PROPERTY ${tenspace_property} "${tenspace_flags}")
  endforeach()
  set_property(TARGET Kokkos::kokkoscore APPEND PROPERTY INTERFACE_COMPILE_OPTIONS # CMake drops repeats
    $<$<COMPILE_LANGUAGE:CXX>:-arch=sm_${Kokkos_CUDA_ARCHITECTURES}>)
  kokkos_compilation(GLOBAL)
endif()
