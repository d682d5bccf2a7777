#include "minifier/predicates/predicate.h"

#include "core/converter/registry.h"

namespace fxsleuth::minifier {
namespace {

std::unique_ptr<Predicate> makeOfKind(const HuntSettings& settings, TorchRelease release) {
    using Kind = PredicateSettings::Kind;
    const PredicateSettings& predicate = settings.predicate;
    switch (predicate.kind) {
    case Kind::Auto:
    case Kind::Convert:
    case Kind::Run:
    case Kind::Mismatch: return makeConverterPredicate(makeConverter(settings.converter), settings);
    case Kind::Script: return makeScriptPredicate(predicate.script, release);
    case Kind::Op: return makeOpPredicate(predicate.operatorName, release);
    case Kind::Emits: return makeEmitsPredicate(makeConverter(settings.converter), predicate.operatorName);
    case Kind::Undelegated: return makeUndelegatedPredicate(makeConverter(settings.converter));
    case Kind::Callback: break;
    }
    throw Error("the predicate was a function of the program that ran the hunt; choose another");
}

} // namespace

TorchRelease releaseFor(const Model& model, const HuntSettings& settings) try {
    if (settings.release)
        return *settings.release;
    // Whoever saved the model can load that layout. torch 2.5's is the exception: no later torch reads it.
    const TorchRelease release = TorchRelease::parse(model.program().torchVersion);
    return release.isAtLeast(2, 6) ? release : TorchRelease();
} catch (const Error&) {
    return {};
}

std::unique_ptr<Predicate> makePredicate(const HuntSettings& settings, TorchRelease release) {
    std::unique_ptr<Predicate> predicate = makeOfKind(settings, release);
    if (settings.predicate.match.empty())
        return predicate;
    return makeMatchPredicate(std::move(predicate), settings.predicate.match);
}

} // namespace fxsleuth::minifier
