#include "minifier/predicate.h"

#include "core/support/text.h"

namespace fxsleuth::minifier {
namespace {

// As `git bisect run` and the shell define them.
constexpr int kSkipCode = 125;
constexpr int kNotExecutableCode = 126;
constexpr int kNotFoundCode = 127;

std::optional<Failure::Kind> wantedKind(PredicateSettings::Kind kind) {
    switch (kind) {
    case PredicateSettings::Kind::Convert: return Failure::Kind::Convert;
    case PredicateSettings::Kind::Run: return Failure::Kind::Run;
    case PredicateSettings::Kind::Mismatch: return Failure::Kind::Mismatch;
    default: return std::nullopt;
    }
}

std::string_view describeSuccess(Failure::Kind upTo) {
    switch (upTo) {
    case Failure::Kind::Convert: return "converts";
    case Failure::Kind::Run: return "converts and runs";
    case Failure::Kind::Mismatch: break;
    }
    return "converts, runs and matches the reference";
}

class ConverterPredicate : public Predicate {
public:
    ConverterPredicate(Converter& converter, Reference& reference, const HuntSettings& settings)
        : m_converter(converter), m_reference(reference), m_wanted(wantedKind(settings.predicate.kind)),
          m_options{.upTo = m_wanted.value_or(Failure::Kind::Mismatch), .tolerance = settings.tolerance} {}

    std::string judge() const override { return m_converter.settings().name; }
    std::map<std::string, std::string> versions(const Limits& limits) override {
        return m_converter.versions(limits);
    }
    std::optional<TorchRelease> torchRelease(const Limits& limits) override {
        return m_converter.torchRelease(limits);
    }

    std::optional<Failure> testModel(const Model& model, const Limits& limits, std::string& note) override {
        const Verdict verdict = check(model, m_converter, m_reference, m_options, limits);
        if (!verdict.failure) {
            note = fmt::format("{}: the model {}, so there is nothing to minify", judge(),
                               describeSuccess(m_options.upTo));
            return std::nullopt;
        }
        const Failure::Kind kind = verdict.failure->kind;
        if (m_wanted && kind != *m_wanted) {
            note = fmt::format("the model fails before the predicate {} applies; use the predicate {}: {}",
                               nameOf(*m_wanted), nameOf(kind), verdict.summary());
            return std::nullopt;
        }
        m_options.upTo = kind;
        return verdict.failure;
    }

    Answer testCandidate(const Model& candidate, const Limits& limits) override {
        return {.failure = check(candidate, m_converter, m_reference, m_options, limits).failure};
    }

private:
    Converter& m_converter;
    Reference& m_reference;
    std::optional<Failure::Kind> m_wanted;
    CheckOptions m_options;
};

/// Where a traceback or a log says what went wrong.
std::string_view lastLine(std::string_view text) {
    text = trim(text);
    return trim(text.substr(text.rfind('\n') + 1));
}

bool exitedWith(const CommandResult& result, int code) {
    return result.exit.cause == Exit::Cause::Exited && result.exit.code == code;
}

class ScriptPredicate : public Predicate {
public:
    ScriptPredicate(std::string script, TorchRelease release)
        : m_script(std::move(script)), m_release(release) {}

    std::string judge() const override { return "script"; }
    std::map<std::string, std::string> versions(const Limits& /*limits*/) override { return {}; }
    std::optional<TorchRelease> torchRelease(const Limits& /*limits*/) override { return m_release; }

    std::optional<Failure> testModel(const Model& model, const Limits& limits, std::string& note) override {
        // The script sees only a file, which must then hold the inputs that the user chose.
        const CommandResult result =
            run(model.isAsOnDisk() ? model : Model::store(model.program(), {}, m_release), limits);
        if (exitedWith(result, kNotExecutableCode) || exitedWith(result, kNotFoundCode)) {
            throw Error("the script cannot start ({}); check its name and permissions",
                        result.errors.empty() ? "it " + result.exit.describe()
                                              : printable(lastLine(result.errors)));
        }
        const Answer answer = interpret(result);
        if (!answer.failure) {
            note = fmt::format("script: it {} on the whole model, so there is nothing to minify",
                               answer.isSkipped ? "exits with 125 (skip)" : "succeeds");
        }
        return answer.failure;
    }

    Answer testCandidate(const Model& candidate, const Limits& limits) override {
        return interpret(run(candidate, limits));
    }

private:
    CommandResult run(const Model& model, const Limits& limits) const {
        return runCommand(
            {.arguments = {"/bin/sh", "-c", scriptCommand(m_script, fs::absolute(model.path()))}}, limits);
    }

    static Answer interpret(const CommandResult& result) {
        if (result.exit.isSuccess() || exitedWith(result, kSkipCode))
            return {.isSkipped = !result.exit.isSuccess()};
        const bool hasTimedOut = result.exit.cause == Exit::Cause::TimedOut;
        const std::string_view complaint = hasTimedOut ? std::string_view() : lastLine(result.errors);
        return {.failure = Failure{.stage = "script",
                                   .type = result.exit.name(),
                                   .message = complaint.empty() ? "the script " + result.exit.describe()
                                                                : std::string(complaint),
                                   .log = result.output + result.errors}};
    }

    std::string m_script;
    TorchRelease m_release;
};

} // namespace

std::unique_ptr<Predicate> makeConverterPredicate(Converter& converter, Reference& reference,
                                                  const HuntSettings& settings) {
    return std::make_unique<ConverterPredicate>(converter, reference, settings);
}

std::unique_ptr<Predicate> makeScriptPredicate(const std::string& script, TorchRelease release) {
    if (script.find("{}") == std::string::npos)
        throw Error("the script has no {{}}, so it cannot see a candidate; put {{}} where the .pt2 belongs");
    return std::make_unique<ScriptPredicate>(script, release);
}

std::string scriptCommand(std::string_view script, const fs::path& file) {
    return replaceAll(script, "{}", quoteForShell(file.string()));
}

} // namespace fxsleuth::minifier
