#pragma once

#include "transport/device.hpp"

namespace fleetfft {

using LauncherMaker = Launcher (*)(const Pass&);

std::shared_ptr<Device> make_host_device();

// For the plans made from now on. With make_block_launcher, tests check the GPU's index logic where there is no GPU.
void set_host_executor(LauncherMaker make_launcher);

}  // namespace fleetfft
