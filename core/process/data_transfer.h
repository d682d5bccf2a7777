#pragma once

#include "core/process/worker.h"
#include "core/support/files.h"
#include "core/tensor/tensor.h"

namespace fxsleuth {

/// Writes the tensors' storages to `file`, and returns the JSON that describes `data` in a worker's message.
/// Strides survive, and so does a storage that several tensors share.
Json exportData(const std::vector<Datum>& data, const fs::path& file);

/// The reverse. It maps the file, which may then be deleted. Throws Error.
std::vector<Datum> importData(const Json& description);

} // namespace fxsleuth
