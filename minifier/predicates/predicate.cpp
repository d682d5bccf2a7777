#include "minifier/predicates/predicate.h"

#include "core/converter/registry.h"

namespace fxsleuth::minifier {

std::unique_ptr<Predicate> makePredicate(const HuntSettings& settings, TorchRelease release) {
    if (settings.predicate.kind == PredicateSettings::Kind::Script)
        return makeScriptPredicate(settings.predicate.script, release);
    return makeConverterPredicate(makeConverter(settings.converter), settings);
}

} // namespace fxsleuth::minifier
