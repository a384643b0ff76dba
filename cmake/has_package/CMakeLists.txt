# Configures only where find_package finds PACKAGE, so that a script can ask before it installs anything.
cmake_minimum_required(VERSION 3.25)
project(has_package LANGUAGES CXX)
set(CMAKE_FIND_USE_PACKAGE_REGISTRY OFF)
find_package(${PACKAGE} REQUIRED)
