#pragma once

#include "transport/device.hpp"

namespace fleetfft {

std::shared_ptr<Device> make_host_device();

}  // namespace fleetfft
