#include "minifier/settings.h"

namespace fxsleuth::minifier {

std::string_view nameOf(PredicateSettings::Kind kind) {
    switch (kind) {
    case PredicateSettings::Kind::Auto: return "auto";
    case PredicateSettings::Kind::Convert: return "convert";
    case PredicateSettings::Kind::Run: return "run";
    case PredicateSettings::Kind::Mismatch: return "mismatch";
    case PredicateSettings::Kind::Script: return "script";
    case PredicateSettings::Kind::Op: return "op";
    case PredicateSettings::Kind::Emits: return "emits";
    case PredicateSettings::Kind::Undelegated: return "undelegated";
    case PredicateSettings::Kind::Callback: return "callback";
    }
    return {};
}

std::string nameOf(const PredicateSettings& predicate) {
    const std::string name(nameOf(predicate.kind));
    return predicate.operatorName.empty() ? name : name + "=" + predicate.operatorName;
}

} // namespace fxsleuth::minifier
