#pragma once

namespace fxsleuth {

/// The metadata by which a .tflite or a .circle says that its inputs and outputs with four axes are NHWC.
inline constexpr const char* kIoLayoutKey = "fxsleuth_io_layout";
inline constexpr const char* kChannelsLastLayout = "NHWC";

} // namespace fxsleuth
