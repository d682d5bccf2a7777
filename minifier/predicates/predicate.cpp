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
    throw std::logic_error("a callback predicate comes from its caller");
}

} // namespace

std::unique_ptr<Predicate> makePredicate(const HuntSettings& settings, TorchRelease release) {
    std::unique_ptr<Predicate> predicate = makeOfKind(settings, release);
    if (settings.predicate.match.empty())
        return predicate;
    return makeMatchPredicate(std::move(predicate), settings.predicate.match);
}

} // namespace fxsleuth::minifier
