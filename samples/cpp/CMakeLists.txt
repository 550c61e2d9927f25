cmake_minimum_required(VERSION 3.18)
project(tiling LANGUAGES CXX)

find_program(CYCLECAST cyclecast REQUIRED)
add_custom_command(
  OUTPUT costs.hpp
  COMMAND "${CYCLECAST}" export scale --file "${CMAKE_CURRENT_SOURCE_DIR}/kernel.rs"
          --namespace chip --cpp costs.hpp
  DEPENDS kernel.rs
  VERBATIM)

add_executable(tiling main.cpp costs.hpp)
target_include_directories(tiling PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_features(tiling PRIVATE cxx_std_17)
