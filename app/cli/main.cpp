#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "core/support/text.h"

int main(int argc, char** argv) {
    using namespace fxsleuth;
    using namespace fxsleuth::cli;
    try {
        const std::optional<Options> options = parseOptions(argc, argv);
        const int exitCode = options ? options->command(*options) : kExitDone;
        finishOutput();
        return exitCode;
    } catch (const Cancelled&) {
        printNote("fxsleuth: cancelled before there was a result");
        return kExitInterrupted;
    } catch (const Error& error) {
        printNote(fmt::format("fxsleuth: {}", error.what()));
    } catch (const std::bad_alloc&) {
        printNote("fxsleuth: out of memory; free some, or use a smaller model");
    } catch (const std::exception& error) {
        printNote(fmt::format("fxsleuth: internal error: {}; please report this", firstLine(error.what())));
    }
    return kExitError;
}
