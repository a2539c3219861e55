# FindHDF5 keeps what it found, so changing this takes a fresh build folder.
option(HDF5_PREFER_PARALLEL "Take parallel HDF5 where both flavours are installed" ON)
find_package(HDF5 1.10 REQUIRED COMPONENTS C)
message(STATUS "fleetfft: HDF5 ${HDF5_VERSION}, parallel ${HDF5_IS_PARALLEL}")

add_library(fleetfft_io STATIC
  attributes.cpp
  catalogue.cpp
  conventions.cpp
  element_type.cpp
  field_name.cpp
  field_reader.cpp
  field_writer.cpp
  hdf5.cpp
  last_words.cpp
  output_file.cpp
  pieces.cpp
  scalars.cpp
  selection.cpp
  staging.cpp)
target_link_libraries(fleetfft_io PUBLIC fleetfft_internal HDF5::HDF5)
