#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace fleetfft::io {

// FILE[:DATASET][[SELECTION]], taken apart.
struct FieldName {
  std::filesystem::path file;
  std::string dataset;                   // from the root, as in "/tasks/u"; empty where it was left out
  std::optional<std::string> selection;  // without its brackets

  std::string text() const;
};

// File names may hold colons and brackets too, so this looks at which files exist.
FieldName parse_field_name(const std::string& text);

}  // namespace fleetfft::io
