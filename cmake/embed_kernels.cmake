# Run as a script: writes OUTPUT, a C++ file that holds the text of each of FILES for NVRTC.
set(entries "")
foreach(path IN LISTS FILES)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" text)
  string(APPEND entries "    {\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"cuda/kernel_sources.hpp\"

std::span<const fleetfft::KernelSource> fleetfft::kernel_sources() {
  static const KernelSource sources[] = {
${entries}  };
  return sources;
}
")
