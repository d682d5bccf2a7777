#pragma once

#include "app/cli/options.h"

namespace fxsleuth::cli {

inline constexpr int kExitDone = 0;
/// The conversion failed, outputs differ, or there is nothing to minify.
inline constexpr int kExitNo = 1;
/// Bad usage, bad input or a missing set-up.
inline constexpr int kExitError = 2;
/// What a shell reports for any program that Ctrl-C ended.
inline constexpr int kExitInterrupted = 130;

// Each returns the exit code, or throws Error.
int windowCommand(const Options& options);
int inspectCommand(const Options& options);
int runCommand(const Options& options);
int convertCommand(const Options& options);
int checkCommand(const Options& options);
int minifyCommand(const Options& options);
int searchCommand(const Options& options);
int convertersCommand(const Options& options);
int installCommand(const Options& options);
int operatorsCommand(const Options& options);

} // namespace fxsleuth::cli
