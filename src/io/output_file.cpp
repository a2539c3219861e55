#include "io/output_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "io/catalogue.hpp"
#include "io/last_words.hpp"
#include "io/xdmf.hpp"
#include "support/fail.hpp"
#include "support/names.hpp"

namespace fleetfft::io {
namespace {

namespace fs = std::filesystem;

std::vector<Entry> other_datasets(const FieldName& name) {
  if (fs::file_size(name.file) == 0) return {};  // as mktemp leaves it
  try {
    std::vector<Entry> others = Catalogue(name.file).entries();
    std::erase_if(others, [&](const Entry& entry) { return entry.path == name.dataset; });
    return others;
  } catch (const Error& error) {
    refuse("{}; --overwrite replaces only a file that it can look into. Remove it, or choose another name",
           error.what());
  }
}

}  // namespace

OutputFile::OutputFile(FieldName name, OverwriteRules rules) : name_(std::move(name)), rules_(std::move(rules)) {
  check_rules();
  target_ = fs::weakly_canonical(fs::absolute(name_.file));
  if (!fs::is_directory(target_.parent_path()))
    refuse("cannot write {}: there is no directory {}", name_.file.string(), target_.parent_path().string());

  constexpr std::size_t kMostNameLetters = 128;  // leaves room for the suffix, and for those that MPI-IO adds
  const std::string stem = target_.filename().string().substr(0, kMostNameLetters);
  temporary_ = target_.parent_path() / fmt::format("{}.partial-{:08x}", stem, std::random_device()());
  create();
  remove_when_interrupted(temporary_.c_str());
}

OutputFile::~OutputFile() {
  remove_when_interrupted(nullptr);
  close(descriptor_);
  unlink(temporary_.c_str());  // finds nothing after publish()
}

void OutputFile::create() {
  descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  check_system(descriptor_ >= 0);
}

void OutputFile::start_over() {
  check_system(unlink(temporary_.c_str()) == 0);
  close(descriptor_);
  create();
}

void OutputFile::check_system(bool succeeded) const {
  if (!succeeded) fail(Status::failure, "cannot write {}: {}", name_.file.string(), std::strerror(errno));
}

void OutputFile::check_rules() const {
  const fs::path& file = name_.file;
  const std::string name = file.string();
  std::error_code error;
  if (!file.has_filename() || fs::is_directory(file, error))
    refuse("{} is a directory; name a file, as in {}", name, (file / "out.h5").string());
  if (fs::symlink_status(file, error).type() == fs::file_type::not_found) return;
  if (error) refuse("cannot write {}: {}", name, error.message());

  for (const fs::path& input : rules_.inputs)
    if (fs::equivalent(file, input, error))
      refuse("{} is the input, and an output is a whole new file; choose another name", name);
  if (!fs::is_regular_file(file)) refuse("{} exists and is not a regular file; choose another name", name);
  if (!rules_.overwrite) refuse("{} exists; give --overwrite to replace it, or choose another name", name);
  check_system(access(name.c_str(), W_OK) == 0);
  if (name_.dataset.empty()) {
    if (!is_our_sidecar(file))
      refuse("{} exists, and fleetfft did not write it. Remove it, or choose another name", name);
  } else if (const std::vector<Entry> others = other_datasets(name_); !others.empty()) {
    refuse("{} holds {}, which writing {} as a whole new file would lose. Remove it, or choose another name", name,
           list_paths(others), name_.dataset);
  }
}

void OutputFile::require_space(Index bytes) const {
  const fs::space_info space = fs::space(target_.parent_path());
  // Some network file systems report no sizes at all.
  if (space.capacity != 0 && static_cast<std::uintmax_t>(bytes) > space.free)
    fail(Status::failure, "{} needs {}; {} is free on its disk", name_.file.string(),
         name_of_bytes(static_cast<double>(bytes)), name_of_bytes(static_cast<double>(space.available)));
}

void OutputFile::reserve_blocks() const {
  // Not posix_fallocate, which writes the whole file where the file system cannot reserve.
  const auto bytes = static_cast<off_t>(fs::file_size(temporary_));
  check_system(fallocate(descriptor_, 0, 0, bytes) == 0 || errno == EOPNOTSUPP);
}

void OutputFile::publish() {
  check_rules();  // a file may have appeared meanwhile
  if (fs::exists(target_)) {
    fs::permissions(temporary_, fs::status(target_).permissions());
    check_system(fsync(descriptor_) == 0);  // so that a power cut leaves the old file or the new
  }
  check_system(std::rename(temporary_.c_str(), target_.c_str()) == 0);
}

}  // namespace fleetfft::io
