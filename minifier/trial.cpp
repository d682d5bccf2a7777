#include "minifier/trial.h"

namespace fxsleuth::minifier {

std::string_view nameOf(Outcome outcome) {
    switch (outcome) {
    case Outcome::SameFailure: return "same failure";
    case Outcome::Pass: return "pass";
    case Outcome::OtherFailure: return "other failure";
    case Outcome::Invalid: return "invalid";
    }
    return {};
}

} // namespace fxsleuth::minifier
