#include "core/converter/log_clues.h"
#include "core/support/text.h"
#include "minifier/predicates/predicate.h"

#include <csignal>

namespace fxsleuth::minifier {
namespace {

// As `git bisect run` and the shell define them.
constexpr int kSkipCode = 125;
constexpr int kNotExecutableCode = 126;
constexpr int kNotFoundCode = 127;
constexpr int kAbortedCode = 128 + SIGABRT;

bool exitedWith(const CommandResult& result, int code) {
    return result.exit.cause == Exit::Cause::Exited && result.exit.code == code;
}

Failure failureOf(const CommandResult& result) {
    Failure failure{.stage = "script", .type = result.exit.name(), .log = result.output + result.errors};
    // A shell that outlives its command has the last word, and says only "Aborted".
    const bool hasAborted = exitedWith(result, kAbortedCode) ||
                            (result.exit.cause == Exit::Cause::Signalled && result.exit.code == SIGABRT);
    if (hasAborted) {
        failure.message = findFatalLine(result.errors);
    } else if (auto traceback = findUncaughtException(result.errors); traceback && exitedWith(result, 1)) {
        failure.message = traceback->complaint;
        failure.frames = std::move(traceback->frames);
    }
    if (failure.message.empty() && result.exit.cause != Exit::Cause::TimedOut)
        failure.message = lastLine(result.errors);
    if (failure.message.empty())
        failure.message = "the script " + result.exit.describe();
    return failure;
}

class ScriptPredicate : public Predicate {
public:
    ScriptPredicate(std::string script, TorchRelease release)
        : m_script(std::move(script)), m_release(release) {}

    std::string judge() const override { return "script"; }
    std::optional<TorchRelease> torchRelease(const Limits& /*limits*/) override { return m_release; }

    Answer test(const Model& model, const Question& question, const Limits& limits) override {
        if (!question.isWholeModel && !question.isFirst)
            return interpret(run(model, limits));
        // The script sees only a file, which must then hold the inputs that the user chose.
        const CommandResult result =
            run(model.isAsOnDisk() ? model : Model::store(model.program(), {}, m_release), limits);
        if (exitedWith(result, kNotExecutableCode) || exitedWith(result, kNotFoundCode)) {
            throw Error("the script cannot start ({}); check its name and permissions",
                        result.errors.empty() ? "it " + result.exit.describe()
                                              : printable(lastLine(result.errors)));
        }
        return interpret(result);
    }

    std::string explainAbsence(const Answer& answer) const override {
        return fmt::format("script: it {} on the whole model, so there is nothing to minify",
                           answer.isSkipped ? "exits with 125 (skip)" : "succeeds");
    }

private:
    CommandResult run(const Model& model, const Limits& limits) const {
        return runCommand(
            {.arguments = {"/bin/sh", "-c", scriptCommand(m_script, fs::absolute(model.path()))}}, limits);
    }

    static Answer interpret(const CommandResult& result) {
        if (result.exit.isSuccess() || exitedWith(result, kSkipCode))
            return {.isSkipped = !result.exit.isSuccess(), .log = result.output + result.errors};
        return {.failure = failureOf(result)};
    }

    std::string m_script;
    TorchRelease m_release;
};

} // namespace

std::unique_ptr<Predicate> makeScriptPredicate(const std::string& script, TorchRelease release) {
    if (script.find("{}") == std::string::npos)
        throw Error("the script has no {{}}, so it cannot see a candidate; put {{}} where the .pt2 belongs");
    return std::make_unique<ScriptPredicate>(script, release);
}

std::string scriptCommand(std::string_view script, const fs::path& file) {
    return replaceAll(script, "{}", quoteForShell(file.string()));
}

} // namespace fxsleuth::minifier
