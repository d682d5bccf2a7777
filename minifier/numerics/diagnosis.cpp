#include "minifier/numerics/diagnosis.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::minifier {

Diagnosis diagnose(const Model&, Converter&, Reference&, const Tolerance&, const Limits&) {
    return {};
}

std::vector<std::string> describe(const Diagnosis&) {
    return {};
}

Json toJson(const Diagnosis&) {
    return {};
}

} // namespace fxsleuth::minifier
