#include "minifier/shrink/shrink.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::minifier {

void bypassNodes(Workpiece&, const std::vector<std::string>&) {}
void shrink(Workpiece&, Findings&) {}
Failure anonymize(Workpiece& workpiece, Findings&, Anonymity&) {
    return workpiece.failure();
}
std::vector<std::string> describe(const Findings&) {
    return {};
}
std::vector<std::string> describe(const Anonymity&) {
    return {};
}
Json toJson(const Findings&) {
    return {};
}
Json toJson(const Anonymity&) {
    return {};
}

} // namespace fxsleuth::minifier
