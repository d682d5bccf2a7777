#include "minifier/shrink/findings.h"

#include "core/support/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace fxsleuth::minifier {
namespace {

constexpr size_t kMaxListed = 4;

struct FactorNames {
    std::string_view key;
    std::string_view phrase;
};

FactorNames namesOf(Findings::Factor factor) {
    constexpr std::array<FactorNames, 8> kNames{{{"strides", "strides"},
                                                 {"constant", "which operands are constant"},
                                                 {"dynamic_size", "a dynamic size"},
                                                 {"second_consumer", "a second consumer"},
                                                 {"argument", "an argument"},
                                                 {"dtype", "a dtype"},
                                                 {"size", "a size"},
                                                 {"values", "values"}}};
    return kNames.at(static_cast<size_t>(factor));
}

std::string enumerate(std::vector<std::string> items, size_t limit) {
    if (items.size() > limit + 1) {
        const size_t rest = items.size() - limit;
        items.resize(limit);
        items.push_back(fmt::format("{} more", rest));
    }
    if (items.size() < 2)
        return items.empty() ? "" : items[0];
    return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

std::vector<std::string> quoted(std::vector<std::string> names) {
    for (std::string& name : names)
        name = "`" + printable(name) + "`";
    return names;
}

} // namespace

std::string listNames(const std::vector<std::string>& names) {
    return enumerate(quoted(names), kMaxListed);
}

void Findings::notePass(Factor factor, const std::string& change, const Model& variant) {
    facts.push_back({.factor = factor, .matters = true, .change = change});
    if (!passingVariant || factor < passingVariant->factor)
        passingVariant = {.change = change, .model = variant, .factor = factor};
}

void Findings::noteFailure(Factor factor, const std::string& change) {
    facts.push_back({.factor = factor, .matters = false, .change = change});
}

std::vector<std::string> describe(const Findings& findings) {
    std::vector<Findings::Fact> facts = findings.facts;
    std::ranges::stable_sort(facts, {}, &Findings::Fact::factor);
    std::vector<std::string> sentences;
    std::vector<std::string> harmless;
    for (const auto& [factor, matters, change] : facts) {
        if (matters)
            sentences.push_back(
                fmt::format("The failure depends on {}: it passes {}.", namesOf(factor).phrase, change));
        else
            harmless.push_back(change);
    }
    if (!harmless.empty())
        sentences.push_back(fmt::format("It still fails {}.", fmt::join(harmless, "; ")));
    std::vector<std::string> resized;
    resized.reserve(findings.resized.size());
    for (const auto& [input, from, to] : findings.resized)
        resized.push_back(fmt::format("`{}` from {} to {}", input, formatShape(from), formatShape(to)));
    if (!resized.empty())
        sentences.push_back(fmt::format("Shrunk: {}.", enumerate(resized, kMaxListed)));
    return sentences;
}

std::vector<std::string> describe(const Anonymity& anonymity) {
    const std::vector<std::string>& kept = anonymity.realValuesKept;
    std::vector<std::string> sentences;
    if (kept.empty())
        sentences.emplace_back("All weights and inputs are synthetic.");
    else
        sentences.push_back(
            fmt::format("Real values remain in {}, since no trial showed the failure without them.",
                        enumerate(quoted(kept), kept.size())));
    if (anonymity.keepsSourceLines)
        sentences.emplace_back(
            "The model's names, source lines and paths remain, since the failure goes away "
            "without them.");
    else if (anonymity.keepsNames)
        sentences.emplace_back("Source lines and paths are stripped, but the model's names remain, since the "
                               "failure goes away without them.");
    else
        sentences.emplace_back("Names, source lines and paths are stripped.");
    if (!anonymity.customOperators.empty())
        sentences.push_back(fmt::format("Custom operators keep their names and arguments: {}.",
                                        listNames(anonymity.customOperators)));
    if (!anonymity.isRechecked)
        sentences.emplace_back("No trial has shown the failure in the stripped program.");
    return sentences;
}

Json toJson(const Findings& findings) {
    Json json{{"depends_on", Json::array()},
              {"still_fails", Json::array()},
              {"resized", Json::array()},
              {"passing_variant", nullptr}};
    for (const auto& [factor, matters, change] : findings.facts)
        json[matters ? "depends_on" : "still_fails"].push_back(
            {{"factor", namesOf(factor).key}, {"change", change}});
    for (const auto& [input, from, to] : findings.resized)
        json["resized"].push_back({{"input", input}, {"from", from}, {"to", to}});
    if (const auto& variant = findings.passingVariant)
        json["passing_variant"] = {{"factor", namesOf(variant->factor).key}, {"change", variant->change}};
    return json;
}

Json toJson(const Anonymity& anonymity) {
    return {{"real_values_kept", anonymity.realValuesKept},
            {"names_kept", anonymity.keepsNames},
            {"source_lines_kept", anonymity.keepsSourceLines},
            {"custom_operators", anonymity.customOperators},
            {"rechecked", anonymity.isRechecked}};
}

} // namespace fxsleuth::minifier
