#include "app/window/hunt/trial_log.h"

#include "core/support/text.h"

#include <nlohmann/json.hpp>

namespace fxsleuth::app {
namespace {

using minifier::NodeSet;
using minifier::Outcome;

constexpr std::array kOutcomes{Outcome::SameFailure, Outcome::Pass, Outcome::OtherFailure, Outcome::Invalid};

/// The cause is usually at one end or the other.
std::string bothEnds(std::string_view text, size_t limit) {
    if (text.size() <= limit)
        return std::string(text);
    const size_t kept = limit / 2 - 32;
    return fmt::format("{}\n[{} left out]\n{}", text.substr(0, kept), formatSize(text.size() - 2 * kept),
                       text.substr(text.size() - kept));
}

} // namespace

NodeIndex::NodeIndex(Model model) : m_model(std::move(model)) {
    m_positions.reserve(size());
    for (size_t position = 0; position < size(); ++position)
        m_positions.emplace(m_model.graph().nodes[position].name, position);
}

std::vector<std::string> NodeIndex::namesOf(const NodeSet& nodes) const {
    std::vector<std::string> names;
    names.reserve(nodes.size());
    for (const size_t node : nodes)
        names.push_back(m_model.graph().nodes[node].name);
    return names;
}

viewers::OriginSet NodeIndex::originsOf(const NodeSet& nodes) const {
    viewers::OriginSet origins;
    for (const size_t node : nodes)
        origins.insert(m_model.graph().nodes[node].name);
    return origins;
}

TrialRecord TrialRecord::of(const minifier::Progress& progress, const NodeIndex& index) {
    TrialRecord record{.pass = progress.pass,
                       .outcome = progress.outcome,
                       .size = progress.candidateSize,
                       .bestSize = progress.best.size(),
                       .duration = progress.duration};
    if (progress.failure) {
        record.stage = progress.failure->stage;
        record.message = bothEnds(trim(progress.failure->message), kMaxMessageSize);
    }
    const bool usesFailureLog = progress.log.empty() && progress.failure;
    record.log = bothEnds(usesFailureLog ? progress.failure->log : progress.log, kMaxLogSize);
    record.setNodes(index.find(progress.candidate));
    return record;
}

NodeSet TrialRecord::nodes() const {
    NodeSet nodes;
    for (size_t node = 0; node < members.size(); ++node) {
        if (members[node])
            nodes.push_back(node);
    }
    return nodes;
}

void TrialRecord::setNodes(const NodeSet& nodes) {
    members.assign(nodes.empty() ? 0 : nodes.back() + 1, false);
    for (const size_t node : nodes)
        members[node] = true;
}

void TrialLog::add(TrialRecord record) {
    m_logBytes += record.log.size();
    m_records.push_back(std::move(record));
    for (; m_logBytes > kLogBudget; ++m_oldestLog) {
        TrialRecord& oldest = m_records[m_oldestLog];
        m_logBytes -= oldest.log.size();
        oldest.wasLogDropped = oldest.wasLogDropped || !oldest.log.empty();
        std::string().swap(oldest.log);
    }
}

void TrialLog::keepFirst(size_t count) {
    for (; m_records.size() > count; m_records.pop_back())
        m_logBytes -= m_records.back().log.size();
    m_oldestLog = std::min(m_oldestLog, m_records.size());
}

Json toJson(const TrialRecord& record) {
    return {{"pass", record.pass},
            {"outcome", nameOf(record.outcome)},
            {"size", record.size},
            {"best_size", record.bestSize},
            {"seconds", record.duration.count()},
            {"stage", record.stage},
            {"message", record.message},
            {"log", record.log},
            {"log_dropped", record.wasLogDropped},
            {"nodes", runsOf(record.nodes())}};
}

TrialRecord trialFromJson(const Json& json, size_t modelSize) {
    const std::string name = json.at("outcome");
    const auto* outcome = std::ranges::find(kOutcomes, name, [](Outcome each) { return nameOf(each); });
    if (outcome == kOutcomes.end())
        throw Error("a trial has the unknown outcome {}", quoteLiteral(name));
    TrialRecord record{.pass = json.at("pass"),
                       .outcome = *outcome,
                       .size = json.at("size"),
                       .bestSize = json.at("best_size"),
                       .duration = Seconds(json.at("seconds").get<double>()),
                       .stage = json.at("stage"),
                       .message =
                           bothEnds(json.at("message").get<std::string>(), TrialRecord::kMaxMessageSize),
                       .log = bothEnds(json.at("log").get<std::string>(), TrialRecord::kMaxLogSize),
                       .wasLogDropped = json.at("log_dropped")};
    record.setNodes(nodesFromRuns(json.at("nodes"), modelSize));
    return record;
}

Json runsOf(const NodeSet& nodes) {
    Json runs = Json::array();
    for (size_t first = 0, end = 0; first < nodes.size(); first = end) {
        while (end < nodes.size() && nodes[end] - nodes[first] == end - first)
            ++end;
        runs.push_back({nodes[first], end - first});
    }
    return runs;
}

NodeSet nodesFromRuns(const Json& runs, size_t modelSize) {
    NodeSet nodes;
    for (const auto& [first, count] : runs.get<std::vector<std::pair<size_t, size_t>>>()) {
        if (first > modelSize || count > modelSize - first || (!nodes.empty() && first <= nodes.back()))
            throw Error("the hunt lists nodes that the model does not have");
        for (size_t node = first; node < first + count; ++node)
            nodes.push_back(node);
    }
    return nodes;
}

} // namespace fxsleuth::app
