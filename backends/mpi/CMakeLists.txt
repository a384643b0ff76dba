# Like the base, these objects go into the installed library and into tenspace-denoise.
add_library(tenspace-mpi-base OBJECT communicator.cpp file.cpp ranks.cpp ../../src/distributed/partitioned.cpp)
target_include_directories(tenspace-mpi-base PRIVATE ../../src)
target_link_libraries(tenspace-mpi-base PUBLIC tenspace-base)
set_target_properties(tenspace-mpi-base PROPERTIES POSITION_INDEPENDENT_CODE ON)

add_library(tenspace-mpi $<TARGET_OBJECTS:tenspace-mpi-base>)
add_library(tenspace::mpi ALIAS tenspace-mpi)
target_link_libraries(tenspace-mpi PUBLIC tenspace)
set_target_properties(tenspace-mpi PROPERTIES EXPORT_NAME mpi)

foreach(target tenspace-mpi tenspace-mpi-base)
  # The last two keep out MPI's withdrawn C++ bindings.
  target_compile_definitions(${target} PUBLIC TENSPACE_HAS_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(${target} PUBLIC MPI::MPI_CXX)
endforeach()
