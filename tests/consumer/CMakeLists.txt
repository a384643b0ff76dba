cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(tenspace REQUIRED)
add_executable(smoke smoke.cpp)
target_link_libraries(smoke PRIVATE tenspace::tenspace)

if(WITH_MPI)
  find_package(tenspace REQUIRED COMPONENTS mpi)
  add_executable(ranks ranks.cpp)
  target_link_libraries(ranks PRIVATE tenspace::mpi)
endif()
