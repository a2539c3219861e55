# A project of its own, for an installed fleetfft: cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(waves LANGUAGES C CXX Fortran)

find_package(fleetfft REQUIRED)

add_executable(wave_cpp wave.cpp)
target_link_libraries(wave_cpp PRIVATE fleetfft::fleetfft)

add_executable(wave_c wave.c)
target_link_libraries(wave_c PRIVATE fleetfft::fleetfft m)

add_executable(wave_fortran wave.f90)
target_link_libraries(wave_fortran PRIVATE fleetfft::fortran)
