#pragma once

#include "core/builtin/file/writer.h"
#include "tflite_generated.h"

namespace fxsleuth::builtin {

/// Whether weights are vectors of the flatbuffer, or are given by offset and size, which have 64 bits.
enum class WeightPlace { Inside, Outside };

struct ModelTables {
    /// Its buffers do not yet point at the weights.
    std::vector<uint8_t> flatbuffer;
    /// For the buffers from 1 on.
    std::vector<Tensor> weights;
};

ModelTables buildModelTables(const std::vector<Signature>& signatures, const FileFormat& format,
                             WeightPlace place);

} // namespace fxsleuth::builtin
