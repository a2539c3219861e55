#pragma once

#include <map>
#include <set>
#include <string>

#include "transport/communicator.hpp"

namespace fleetfft {

// Collective: machine code for the stubs that any rank asks for. Rank 0 alone uses the disk cache, and the ranks share
// out what it lacks, so that a job compiles each kernel once.
std::map<std::string, std::string> obtain_cubins(const Communicator& communicator, const std::set<std::string>& stubs);

}  // namespace fleetfft
