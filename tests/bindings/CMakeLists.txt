set(examples ${PROJECT_SOURCE_DIR}/apps/examples/languages)

# add_launches(NAME COMMAND...) runs `COMMAND... BACKEND RANKS` on each back end, on one rank and on four.
function(add_launches name)
  foreach(backend host cuda)
    foreach(ranks 1 4)
      add_test(NAME bindings.${name}.${backend}_${ranks} COMMAND ${ARGN} ${backend} ${ranks})
      label_for_target(bindings.${name}.${backend}_${ranks} ${backend})
    endforeach()
  endforeach()
endfunction()

function(add_example language)
  add_launches(example_${language} ${CMAKE_CURRENT_SOURCE_DIR}/example_test.sh $<TARGET_FILE:wave_cpp> ${ARGN})
endfunction()

add_executable(c_test c_test.cpp)
target_link_libraries(c_test PRIVATE fleetfft_mpi_test)
add_mpi_suite(c CInterface 3 host cuda_peer)
add_mpi_suite(c COutsideMpi 2 host cuda_peer FLAG --no-mpi-init)

add_executable(wave_cpp ${examples}/wave.cpp)
add_executable(wave_c ${examples}/wave.c)
target_compile_options(wave_c PRIVATE -std=c99 -Wall -Wextra -Wpedantic)
target_link_libraries(wave_cpp PRIVATE fleetfft_shared)
target_link_libraries(wave_c PRIVATE fleetfft_shared m)
add_example(c $<TARGET_FILE:wave_c>)

add_test(NAME bindings.symbols
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/symbols_test.sh $<TARGET_FILE:fleetfft_shared> ${PROJECT_SOURCE_DIR}/include)

if(FLEETFFT_FORTRAN)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_executable(wave_fortran ${examples}/wave.f90)
  add_executable(fortran_test fortran_test.f90)
  target_link_libraries(wave_fortran PRIVATE fleetfft::fortran MPI::MPI_Fortran)
  target_link_libraries(fortran_test PRIVATE fleetfft::fortran MPI::MPI_Fortran)
  add_example(fortran $<TARGET_FILE:wave_fortran>)
  add_launches(fortran ${CMAKE_CURRENT_SOURCE_DIR}/launch_on.sh $<TARGET_FILE:fortran_test>)
endif()

if(FLEETFFT_PYTHON_PACKAGE)
  set(python env PYTHONPATH=${PROJECT_BINARY_DIR}/python ${Python_EXECUTABLE})
  set(pytest ${python} -m mpi4py -m pytest -x -q --tb=short --color=no -p no:cacheprovider)
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/python)
  add_example(python ${python} -m mpi4py ${examples}/wave.py)
  add_launches(python ${CMAKE_CURRENT_SOURCE_DIR}/launch_on.sh ${pytest} ${folder})
  add_launches(python_after_finalize ${CMAKE_CURRENT_SOURCE_DIR}/launch_on.sh ${python} ${folder}/after_finalize.py)
endif()
