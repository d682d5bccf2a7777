#pragma once

#include "core/tensor/tensor.h"

#include <unordered_map>

namespace fxsleuth {

/// Every top-level value of one run. Exported graphs write in place and through views, so a tensor is a view
/// of a storage, and a storage has a version for each node that wrote to it.
struct Recording {
    struct View {
        size_t storage = 0;
        DType dtype = DType::Float32;
        Shape shape;
        Shape strides;
        int64_t offset = 0;
    };
    struct Version {
        /// The first position in the graph's nodes that sees these contents: one past the node that made
        /// them.
        size_t since = 0;
        Buffer contents;
    };

    std::unordered_map<std::string, View> tensors;
    std::unordered_map<std::string, Datum> numbers;
    /// The versions of each storage, oldest first. Those of an input start at position 0.
    std::vector<std::vector<Version>> storages;
    /// For each node, the storages that it wrote to in place.
    std::vector<std::vector<size_t>> writes;
    /// The nodes that could not run, and whose results were made up.
    std::vector<std::string> seededNodes;

    /// Which version of the storage the node at `position` reads.
    size_t versionAt(size_t storage, size_t position) const;
    /// The value as the node at `position` reads it; the number of nodes gives it as the graph returns it.
    Datum valueAt(const std::string& name, size_t position) const;
};

} // namespace fxsleuth
