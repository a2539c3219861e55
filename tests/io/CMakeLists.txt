add_library(fleetfft_test_files STATIC files.cpp)
target_compile_definitions(fleetfft_test_files PRIVATE FLEETFFT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fleetfft_test_files PUBLIC fleetfft_io fleetfft_test_support)

add_executable(io_tests
  conventions_test.cpp
  names_test.cpp
  output_file_test.cpp
  pieces_test.cpp
  reader_test.cpp
  staging_test.cpp)
target_link_libraries(io_tests PRIVATE fleetfft_test_files GTest::gtest_main)
add_test(NAME io COMMAND io_tests)

add_executable(io_writer_tests writer_test.cpp)
target_link_libraries(io_writer_tests PRIVATE fleetfft_test_files)
foreach(ranks 1 6)
  add_test(NAME io_writer_${ranks}_ranks COMMAND ${FLEETFFT_LAUNCH} ${ranks} $<TARGET_FILE:io_writer_tests>)
endforeach()
