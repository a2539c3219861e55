#include "cuda/disk_cache.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace fleetfft {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kDigestLength = 16;

std::string digest(std::string_view bytes) { return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes)); }

// Empty where the user has no cache folder. The XDG specification says to ignore a relative path.
fs::path entry_path(const std::string& stub) {
  for (const auto& [variable, folder] : {std::pair{"XDG_CACHE_HOME", "fleetfft"}, {"HOME", ".cache/fleetfft"}})
    if (const char* root = std::getenv(variable); root != nullptr && root[0] == '/')
      return fs::path(root) / folder / (digest(stub) + ".kernel");
  return {};
}

}  // namespace

// An entry is the digest of the rest, the stub, and the machine code.
std::string read_cached(const std::string& stub) {
  std::ostringstream contents;
  contents << std::ifstream(entry_path(stub), std::ios::binary).rdbuf();
  const std::string entry = contents.str();
  if (entry.size() <= kDigestLength + stub.size()) return {};
  const std::string_view rest = std::string_view(entry).substr(kDigestLength);
  if (!entry.starts_with(digest(rest)) || !rest.starts_with(stub)) return {};
  return std::string(rest.substr(stub.size()));
}

void write_cached(const std::string& stub, const std::string& cubin) {
  const fs::path path = entry_path(stub);
  if (path.empty()) return;
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const fs::path temporary = fmt::format("{}.{:08x}", path.string(), std::random_device{}());
  std::ofstream file(temporary, std::ios::binary);
  file << digest(stub + cubin) << stub << cubin;
  file.close();
  if (file) fs::rename(temporary, path, ignored);
  fs::remove(temporary, ignored);
}

}  // namespace fleetfft
