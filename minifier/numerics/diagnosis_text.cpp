#include "minifier/numerics/diagnosis_text.h"

#include "core/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kNamesInSentence = 5;

/// Of a node with several results, the one that is most to blame. Null if it was not observed.
const NodeError* findNode(const Diagnosis& diagnosis, const std::string& name) {
    const NodeError* worst = nullptr;
    for (const NodeError& node : diagnosis.nodes) {
        if (node.node == name && (worst == nullptr || std::pair(isFaulty(node), node.share) >
                                                          std::pair(isFaulty(*worst), worst->share)))
            worst = &node;
    }
    return worst;
}

std::string listOf(const std::vector<std::string>& names) {
    const size_t shown = std::min(names.size(), kNamesInSentence);
    return printable(
        fmt::format("{}{}", fmt::join(std::span(names).first(shown), ", "),
                    shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : ""));
}

std::vector<std::string> namesWhere(const Diagnosis& diagnosis,
                                    const std::function<bool(const NodeError&)>& holds) {
    std::vector<std::string> names;
    for (const NodeError& node : diagnosis.nodes) {
        if (holds(node) && (names.empty() || names.back() != node.node))
            names.push_back(node.node);
    }
    return names;
}

void describeFault(const Diagnosis& diagnosis, const NodeError& fault, std::vector<std::string>& sentences) {
    sentences.push_back(printable(fmt::format("The first real divergence is at node {} ({}): {}.", fault.node,
                                              fault.op, fault.comparison.description)));
    if (fault.own && fault.own->noiseRatio > 0)
        sentences.push_back(
            fmt::format("On the converter's own operands, its result has an SQNR of {:.1f} dB and a "
                        "cosine of {:.6f} against PyTorch's.",
                        fault.own->sqnr(), fault.own->cosine));
    if (!fault.covers.empty())
        sentences.push_back(fmt::format("That includes the error of what was not observed before it: {}.",
                                        listOf(fault.covers)));
    const auto others = namesWhere(diagnosis, [&](const NodeError& node) {
        return node.own && isFaulty(node) && node.node != fault.node;
    });
    if (!others.empty())
        sentences.push_back(fmt::format("Also wrong by themselves: {}.", listOf(others)));
    if (!diagnosis.outputsDiffer)
        sentences.emplace_back("The outputs stay within tolerance on these inputs.");
}

void describeBuildUp(const Diagnosis& diagnosis, std::vector<std::string>& sentences) {
    const auto contributors = namesWhere(diagnosis, [](const NodeError& node) { return node.share > 0; });
    sentences.push_back(fmt::format("No operator is wrong by itself: the error builds up over {}.",
                                    countOf(contributors.size(), "node")));
    std::vector<std::string> largest;
    for (const std::string& name : diagnosis.suspects) {
        const NodeError* node = findNode(diagnosis, name);
        if (node != nullptr && largest.size() < kNamesInSentence)
            largest.push_back(fmt::format("{} ({:.0f}%)", name, 100 * node->share));
    }
    sentences.push_back(fmt::format("The largest contributors are {}.", listOf(largest)));
}

std::string formatStatistics(const std::optional<ErrorStatistics>& error) {
    if (!error)
        return fmt::format("{:>9} {:>9} {:>6} {:>9}", "-", "-", "-", "-");
    return fmt::format("{:>9.2e} {:>9.2e} {:>6.1f} {:>9.6f}", error->largestAbsolute, error->largestRelative,
                       error->sqnr(), error->cosine);
}

Json statisticsJson(const std::optional<ErrorStatistics>& error) {
    if (!error)
        return nullptr;
    return {{"largest_absolute", error->largestAbsolute},
            {"largest_relative", error->largestRelative},
            {"sqnr", std::isfinite(error->sqnr()) ? Json(error->sqnr()) : Json()},
            {"cosine", error->cosine},
            {"nans", error->nans},
            {"infinities", error->infinities},
            {"expected_nans", error->expectedNans},
            {"expected_infinities", error->expectedInfinities}};
}

} // namespace

bool isFaulty(const NodeError& node) {
    return node.comparison.difference != Difference::None;
}

std::string_view verdictOn(const NodeError& node) {
    return isFaulty(node)                           ? "wrong"
           : node.comparison.excuse == Excuse::None ? "right"
                                                    : nameOf(node.comparison.excuse);
}

std::string_view nameOf(Diagnosis::Cause cause) {
    switch (cause) {
    case Diagnosis::Cause::Operator: return "operator";
    case Diagnosis::Cause::BuildUp: return "build-up";
    case Diagnosis::Cause::Unknown: break;
    }
    return "unknown";
}

std::vector<std::string> describe(const Diagnosis& diagnosis) {
    std::vector<std::string> sentences;
    const NodeError* first =
        diagnosis.suspects.empty() ? nullptr : findNode(diagnosis, diagnosis.suspects.front());
    if (diagnosis.cause == Diagnosis::Cause::Operator && first != nullptr)
        describeFault(diagnosis, *first, sentences);
    else if (diagnosis.cause == Diagnosis::Cause::BuildUp)
        describeBuildUp(diagnosis, sentences);
    else if (!diagnosis.nodes.empty() && std::ranges::none_of(diagnosis.nodes, isFaulty))
        sentences.push_back(fmt::format("No node is wrong by itself, among the {} observed.",
                                        countOf(diagnosis.nodes.size(), "value")));
    for (const auto& [reason, label] :
         {std::pair(Excuse::Tie, "Ties are broken the other way, which is no fault"),
          std::pair(Excuse::Randomness, "Random, and so not compared"),
          std::pair(Excuse::Rounding, "Ill-conditioned, and off by rounding alone")}) {
        const auto names =
            namesWhere(diagnosis, [&](const NodeError& node) { return node.comparison.excuse == reason; });
        if (!names.empty())
            sentences.push_back(fmt::format("{}: {}.", label, listOf(names)));
    }
    sentences.insert(sentences.end(), diagnosis.notes.begin(), diagnosis.notes.end());
    return sentences;
}

std::vector<std::string> tabulate(const Diagnosis& diagnosis) {
    if (diagnosis.nodes.empty())
        return {};
    size_t width = std::string_view("value").size();
    for (const NodeError& node : diagnosis.nodes)
        width = std::max(width, printable(node.value).size());
    const auto row = [&](std::string_view name, std::string_view inherited, std::string_view own,
                         std::string_view nans, std::string_view infinities, std::string_view verdict) {
        return fmt::format("{:<{}}  {:<36}  {:<36}  {:>5} {:>5}  {}", name, width, inherited, own, nans,
                           infinities, verdict);
    };
    const std::string columns =
        fmt::format("{:>9} {:>9} {:>6} {:>9}", "absolute", "relative", "SQNR", "cosine");
    std::vector<std::string> rows{fmt::format("{:<{}}  {:<36}  {}", "", width, " inherited", " own"),
                                  row("value", columns, columns, "NaN", "inf", "verdict")};
    for (const NodeError& node : diagnosis.nodes) {
        const ErrorStatistics counts = node.inherited.value_or(ErrorStatistics());
        rows.push_back(row(printable(node.value), formatStatistics(node.inherited),
                           formatStatistics(node.own), std::to_string(counts.nans),
                           std::to_string(counts.infinities), verdictOn(node)));
    }
    return rows;
}

Json toJson(const Diagnosis& diagnosis) {
    Json nodes = Json::array();
    for (const NodeError& node : diagnosis.nodes) {
        nodes.push_back({{"node", node.node},
                         {"op", node.op},
                         {"value", node.value},
                         {"covers", node.covers},
                         {"inherited", statisticsJson(node.inherited)},
                         {"own", statisticsJson(node.own)},
                         {"verdict", verdictOn(node)},
                         {"difference", nameOf(node.comparison.difference)},
                         {"share", node.share}});
    }
    return {{"cause", nameOf(diagnosis.cause)},
            {"suspects", diagnosis.suspects},
            {"outputs_differ", diagnosis.outputsDiffer},
            {"conversions", diagnosis.conversions},
            {"summary", describe(diagnosis)},
            {"nodes", nodes}};
}

} // namespace fxsleuth::minifier
