cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

find_package(tenspace REQUIRED)
add_executable(smoke smoke.cpp)
target_link_libraries(smoke PRIVATE tenspace::tenspace)
