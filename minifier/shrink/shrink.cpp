#include "minifier/shrink/shrink.h"

#include "minifier/shrink/stages.h"
#include "minifier/shrink/variants.h"

namespace fxsleuth::minifier {
namespace {

constexpr int kSizeTrials = 12;
constexpr int kValueTrials = 6;
constexpr int kVariantTrials = 8;

void tryVariants(Lab& lab, Findings& findings) {
    for (const VariantSource source : variantSources()) {
        if (!lab.hasTrials())
            return;
        for (Variation& variation : source(lab)) {
            auto program = lab.hasTrials() ? lab.vet(std::move(variation.program)) : std::nullopt;
            if (!program)
                continue;
            const Model model = lab.store(std::move(*program));
            const Lab::Result result = lab.test(model, "variants", variation.isSimpler);
            if (result == Lab::Result::Passes)
                findings.notePass(variation.factor, variation.change, model);
            else if (result == Lab::Result::Fails)
                findings.noteFailure(variation.factor, variation.change);
        }
    }
}

} // namespace

void shrink(Workpiece& workpiece, Findings& findings) {
    Lab lab(workpiece);
    if (!lab.canEdit())
        return;
    lab.allow(kSizeTrials);
    reduceSizes(lab, findings);
    lab.allow(kValueTrials);
    simplifyValues(lab, findings);
    lab.allow(kVariantTrials);
    tryVariants(lab, findings);
}

} // namespace fxsleuth::minifier
