#include "minifier/hunt/polish.h"

#include "minifier/shrink/shrink.h"

namespace fxsleuth::minifier {
namespace {

void workOn(Culprit& culprit, Pursuit& pursuit, const std::function<void(Workpiece&)>& work) {
    const HuntContext& context = pursuit.context();
    const auto tester = [&](const Model& candidate, std::string_view pass) {
        return pursuit.probe(candidate, pass);
    };
    Workpiece workpiece(culprit.model, culprit.failure, tester, context.subject.release(), context.reference,
                        context.runner.limits());
    const auto keep = [&] {
        culprit.model = workpiece.model();
        culprit.failure = workpiece.failure();
    };
    try {
        work(workpiece);
    } catch (...) {
        keep();
        throw;
    }
    keep();
}

void bypass(Culprit& culprit, Pursuit& pursuit) {
    const Subject& subject = pursuit.context().subject;
    NodeSet pinned = pursuit.best().nodes;
    std::erase_if(pinned, [&](size_t node) {
        return !subject.space().isCompanion(node) && subject.space()[node].companions.empty();
    });
    pinned = unionOf(pinned, pursuit.context().scope.pinned);
    const auto listNodesLeft = [&] {
        std::vector<std::string> names;
        for (const Node& node : culprit.model.graph().nodes)
            names.push_back(node.name);
        const NodeSet left = subject.find(names, pursuit.best().nodes);
        culprit.nodes = culprit.places.front() = subject.namesOf(left);
        culprit.ops = subject.operatorsOf(left);
    };
    try {
        workOn(culprit, pursuit,
               [&](Workpiece& workpiece) { bypassNodes(workpiece, subject.namesOf(pinned)); });
    } catch (...) {
        listNodesLeft();
        throw;
    }
    listNodesLeft();
}

} // namespace

void simplifyCulprit(Culprit& culprit, Pursuit& pursuit) {
    const HuntSettings& settings = pursuit.context().settings;
    // Methods that fail only together share weights and sizes, which a change to one would tear apart.
    // A caller's own predicate is promised subgraphs.
    if (culprit.model.allMethods().size() > 1 || settings.predicate.kind == PredicateSettings::Kind::Callback)
        return;
    bypass(culprit, pursuit);
    // Each trial that kept a hang would take the whole timeout.
    if (settings.shrinks && culprit.failure.type != Exit{.cause = Exit::Cause::TimedOut}.name())
        workOn(culprit, pursuit, [&](Workpiece& workpiece) { shrink(workpiece, culprit.findings); });
}

void anonymizeCulprit(Culprit& culprit, Pursuit& pursuit) {
    Culprit anonymous = culprit;
    workOn(anonymous, pursuit, [&](Workpiece& workpiece) {
        anonymize(workpiece, anonymous.findings, anonymous.anonymity.emplace());
    });
    culprit = std::move(anonymous);
}

void anonymizeCulpritUnchecked(Culprit& culprit, Pursuit& pursuit) {
    const HuntContext& context = pursuit.context();
    Workpiece workpiece(culprit.model, culprit.failure, {}, context.subject.release(), context.reference, {});
    Anonymity anonymity;
    anonymizeWithoutTrials(workpiece, culprit.findings, anonymity);
    culprit.model = workpiece.model();
    culprit.failure = workpiece.failure();
    culprit.anonymity = std::move(anonymity);
}

} // namespace fxsleuth::minifier
