#include "minifier/repro/replayer.h"

namespace fxsleuth::minifier {

Replayer::Replayer(HuntSettings settings) : m_settings(std::move(settings)) {}
Replayer::~Replayer() = default;
void Replayer::warmUp() {}
ReplayResult Replayer::replay(const HuntResult&, const Culprit&, const Limits&) {
    return {.status = ReplayResult::Status::CouldNotRun};
}
std::string_view nameOf(ReplayResult::Status) {
    return {};
}

} // namespace fxsleuth::minifier
