# Builds each example as usual, and beside it a parallel program.
cmake_minimum_required(VERSION 3.20)
project(heat C Fortran)

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
find_program(PCC pcc REQUIRED)

# Makes TARGET-mpi from the sources of TARGET, each with the flags that CMake gives it. Further arguments go to pcc.
function(pcc_parallelize target)
  get_target_property(sources ${target} SOURCES)
  list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ REGEX "^[^/]")
  add_custom_command(
    OUTPUT ${target}-mpi
    COMMAND ${PCC} ${CMAKE_BINARY_DIR}/compile_commands.json ${sources} ${ARGN} -o ${target}-mpi -MD
    DEPFILE ${target}-mpi.d
    VERBATIM)
  add_custom_target(${target}-parallel ALL DEPENDS ${target}-mpi)
endfunction()

add_executable(heat-c heat.c)
pcc_parallelize(heat-c -O3)

add_executable(heat-fortran heat.f90)
pcc_parallelize(heat-fortran -O3 --report=heat.html)
