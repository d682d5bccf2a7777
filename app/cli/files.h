#pragma once

#include "app/cli/options.h"

namespace fxsleuth::cli {

/// Opens the model and prints the reader's warnings. Check the rest of the command line first, so that an
/// error is the only line on standard error. Throws Error.
Model openModel(const Options& options);

/// Throws Error if `output` is the model or its inputs.
void refuseToOverwriteInputs(const Options& options, const fs::path& output);

/// The nodes in the value of an option such as --within; none if that is empty. Throws Error.
std::vector<std::string> chosenNodes(const Model& model, std::string_view option, const std::string& list);

} // namespace fxsleuth::cli
