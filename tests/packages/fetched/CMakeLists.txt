cmake_minimum_required(VERSION 3.22)
project(fetched LANGUAGES C CXX)

include(FetchContent)
FetchContent_Declare(fleetfft GIT_REPOSITORY ${URL} GIT_TAG ${COMMIT})
FetchContent_MakeAvailable(fleetfft)

add_executable(wave_c ${fleetfft_SOURCE_DIR}/apps/examples/languages/wave.c)
target_link_libraries(wave_c PRIVATE fleetfft::fleetfft m)
