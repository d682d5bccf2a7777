#pragma once

#include "core/converter/converter.h"

namespace fxsleuth {

/// The default comes first.
std::vector<std::string> converterNames();

/// Those that need no set-up, to convert or to run.
std::vector<std::string> installedConverterNames();

/// The settings, with a converter whose runtime runs that file. Throws Error if there is none.
ConverterSettings converterForArtifact(const fs::path& artifact, ConverterSettings settings);

/// Starts no process. Throws Error for an unknown name or an option that the converter does not have.
/// Given an output, a converter that can writes its artifact there itself, whole or not at all.
std::unique_ptr<Converter> makeConverter(const ConverterSettings& settings, const fs::path& output = {});

} // namespace fxsleuth
