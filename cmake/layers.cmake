# One static library for each folder of src/, and `tenspace`, which joins their objects.

# What users of tenspace compile with, too.
function(tenspace_set_usage target scope)
  target_compile_features(${target} ${scope} cxx_std_20)
  target_include_directories(${target} ${scope}
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # These let loops vectorise, and change no value: they give up only errno and floating-point traps.
  target_compile_options(${target} ${scope} ${TENSPACE_KOKKOS_OPTIONS} -fno-math-errno -fno-trapping-math)
  # Each loop is offered for vectorising, and Clang would warn of all that it leaves scalar.
  target_compile_options(${target} ${scope} $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
  target_link_libraries(${target} ${scope} Kokkos::kokkos)
  if(TENSPACE_SANITIZE)
    target_compile_options(${target} ${scope} -fsanitize=address,undefined -fno-sanitize-recover=all)
    target_link_options(${target} ${scope} -fsanitize=address,undefined)
  endif()
endfunction()

# The public headers and those in src/, without any compiled code.
add_library(tenspace-headers INTERFACE)
tenspace_set_usage(tenspace-headers INTERFACE)
target_include_directories(tenspace-headers INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_include_directories(tenspace-headers SYSTEM INTERFACE "${DLPACK_INCLUDE_DIR}" "${RANDOM123_INCLUDE_DIR}")

add_library(tenspace)
add_library(tenspace::tenspace ALIAS tenspace)
tenspace_set_usage(tenspace PUBLIC)
set_target_properties(tenspace PROPERTIES LINKER_LANGUAGE CXX)

# Third parties only, so that a change to one of our headers rebuilds no more than it must.
tenspace_add_precompiled(tenspace-precompiled LINK tenspace-headers OPTIONS ${CMAKE_CXX_COMPILE_OPTIONS_PIC}
  HEADERS <Kokkos_Core.hpp> <Kokkos_Complex.hpp> <algorithm> <filesystem> <functional> <list> <map> <mutex> <set> <variant>)

# Makes tenspace-<name> of src/<name>, WITHOUT some files and with those of BACKENDS. ON names the layers
# that it calls, and LIBRARIES the third parties. Its objects also go into PART_OF, or else into tenspace.
function(tenspace_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" PART_OF "ON;LIBRARIES;WITHOUT;BACKENDS")
  set(layer tenspace-${name})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${name}/*.cpp)
  list(REMOVE_ITEM sources ${given_WITHOUT})
  list(TRANSFORM given_BACKENDS PREPEND "${PROJECT_SOURCE_DIR}/backends/")
  list(TRANSFORM given_ON PREPEND tenspace-)
  add_library(${layer} STATIC ${sources} ${given_BACKENDS})
  target_link_libraries(${layer} PUBLIC ${given_ON} tenspace-headers PRIVATE ${given_LIBRARIES})
  set_target_properties(${layer} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  if(Kokkos_ENABLE_CUDA AND given_BACKENDS)
    # Each backend defines the same templates, so no file that uses them may see either's definition.
    set_source_files_properties(${given_BACKENDS} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
  if(NOT given_PART_OF)
    set(given_PART_OF tenspace)
    tenspace_reuse_precompiled(${layer} tenspace-precompiled) # MPI brings flags of its own
  endif()
  target_sources(${given_PART_OF} PRIVATE $<TARGET_OBJECTS:${layer}>)
  target_link_libraries(${given_PART_OF} PRIVATE ${given_LIBRARIES})
endfunction()
