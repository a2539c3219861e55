// The XML file beside an output through which ParaView and VisIt open it.
#pragma once

#include <filesystem>
#include <string>

#include "io/conventions.hpp"
#include "io/field_name.hpp"

namespace fleetfft::io {

std::filesystem::path sidecar_of(const FieldName& field);

// Refuses a field that XDMF cannot describe.
std::string xdmf_text(const FieldName& field, const Conventions& conventions, Precision precision);

// Whether a file is one that xdmf_text() made.
bool is_our_sidecar(const std::filesystem::path& file);

}  // namespace fleetfft::io
