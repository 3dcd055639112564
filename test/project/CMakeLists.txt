cmake_minimum_required(VERSION 3.20)
project(mixed C Fortran)

add_library(grid STATIC lib/grid.f90 lib/scale.c lib/unused.c)
target_compile_definitions(grid PRIVATE FACTOR=2)
add_executable(program src/main.f90)
target_link_libraries(program grid)
