# Precompiled headers. nvcc has none.

# Makes the target `name`, which precompiles HEADERS with the flags that LINK and OPTIONS give it.
function(tenspace_add_precompiled name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "HEADERS;LINK;OPTIONS")
  if(Kokkos_ENABLE_CUDA OR CMAKE_DISABLE_PRECOMPILE_HEADERS)
    return()
  endif()
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE ${given_LINK})
  target_compile_options(${name} PRIVATE ${given_OPTIONS})
  target_precompile_headers(${name} PRIVATE ${given_HEADERS})
endfunction()

# `target` must have the same flags.
function(tenspace_reuse_precompiled target name)
  if(TARGET ${name})
    target_precompile_headers(${target} REUSE_FROM ${name})
  endif()
endfunction()
