# The layers, lowest first. docs/architecture.md gives the job of each.

# Sets `variable` to the files of these names in each enabled folder of backends/.
function(backend_files variable)
  list(TRANSFORM ARGN PREPEND host/ OUTPUT_VARIABLE files)
  if(Kokkos_ENABLE_CUDA)
    list(TRANSFORM ARGN PREPEND cuda/)
  else()
    set(ARGN "")
  endif()
  set(${variable} ${files} ${ARGN} PARENT_SCOPE)
endfunction()

backend_files(platforms platform.cpp)
tenspace_add_layer(core BACKENDS ${platforms} host/pages.cpp)
target_compile_definitions(tenspace-core PRIVATE
  TENSPACE_VERSION="${PROJECT_VERSION}" $<$<BOOL:${TENSPACE_SANITIZE}>:TENSPACE_SANITIZE>)

backend_files(sorts sort.cpp)
if(TENSPACE_HAS_HIGHWAY)
  set(highway tenspace-highway)
  set_source_files_properties(../backends/host/sort.cpp PROPERTIES COMPILE_DEFINITIONS TENSPACE_HAS_HIGHWAY)
endif()
tenspace_add_layer(kernel ON core BACKENDS ${sorts} host/power.cpp LIBRARIES ${highway})
set_source_files_properties(../backends/host/power.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # see its first lines
tenspace_add_layer(array ON kernel)

backend_files(vendors blas.cpp lapack.cpp sparse.cpp fft.cpp)
if(TENSPACE_HAS_FFTW)
  set(fftw tenspace-fftw) # before any BLAS, since MKL has FFTW's names for some of its transforms
else()
  list(TRANSFORM vendors REPLACE host/fft host/no_fft)
endif()
tenspace_add_layer(linalg ON array BACKENDS ${vendors}
  LIBRARIES ${fftw} ${TENSPACE_KOKKOS_KERNELS} ${TENSPACE_VENDOR_LIBRARIES} ${CMAKE_DL_LIBS})
set_source_files_properties(linalg/kokkos_kernels.cpp PROPERTIES
  COMPILE_DEFINITIONS TENSPACE_KOKKOS_KERNELS_VERSION="${KokkosKernels_VERSION}")
# It takes as long as a whole batch, and g++ warns of Kokkos Kernels' code once that is inlined.
set_source_files_properties(linalg/kokkos_kernels_sparse.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# Each optional format has either its library and its files, or a stand-in that throws.
set(io_libraries PNG::PNG ZLIB::ZLIB)
set(unused_io "")
macro(optional_format name stand_in)
  string(TOUPPER ${name} upper)
  if(TENSPACE_HAS_${upper})
    list(APPEND io_libraries tenspace-${name})
    list(APPEND unused_io ${stand_in})
  else()
    list(APPEND unused_io ${ARGN})
  endif()
endmacro()
optional_format(libzip io/no_npz.cpp io/npz.cpp)
optional_format(tiff io/no_tiff.cpp io/tiff_file.cpp io/tiff_reader.cpp io/tiff_writer.cpp)
optional_format(hdf5 io/no_hdf5.cpp io/hdf5_reader.cpp io/hdf5_writer.cpp)
tenspace_add_layer(io ON array LIBRARIES ${io_libraries} WITHOUT ${unused_io})
# Only this file calls linalg. Kept apart, it lets tenspace-denoise do without the vendors' libraries.
set_source_files_properties(io/matrix_market.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

tenspace_add_layer(space ON array)
tenspace_add_layer(fusion ON space)
tenspace_add_layer(operators ON fusion)
tenspace_add_layer(imaging ON operators linalg io)
tenspace_add_layer(pde ON operators linalg)
tenspace_add_layer(functionals ON operators)
tenspace_add_layer(solvers ON functionals io LIBRARIES ZLIB::ZLIB)

if(TENSPACE_HAS_MPI)
  add_library(tenspace-mpi)
  add_library(tenspace::mpi ALIAS tenspace-mpi)
  target_link_libraries(tenspace-mpi PUBLIC tenspace)
  set_target_properties(tenspace-mpi PROPERTIES EXPORT_NAME mpi LINKER_LANGUAGE CXX)
  tenspace_add_layer(distributed ON space io PART_OF tenspace-mpi BACKENDS mpi/communicator.cpp mpi/file.cpp mpi/ranks.cpp)
  foreach(target tenspace-mpi tenspace-distributed)
    # The last two keep out MPI's withdrawn C++ bindings.
    target_compile_definitions(${target} PUBLIC TENSPACE_HAS_MPI OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    target_link_libraries(${target} PUBLIC MPI::MPI_CXX)
  endforeach()
endif()
