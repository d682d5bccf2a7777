#pragma once

#include "minifier/hunt.h"
#include "minifier/node_set.h"
#include "viewers/origins.h"

namespace fxsleuth::app {

/// Turns the names of a model's nodes into their positions, and back.
class NodeIndex {
public:
    explicit NodeIndex(Model model);

    size_t size() const { return m_model.graph().nodes.size(); }
    bool has(std::string_view name) const { return m_positions.contains(name); }
    std::vector<std::string> namesOf(const minifier::NodeSet& nodes) const;
    viewers::OriginSet originsOf(const minifier::NodeSet& nodes) const;

    /// Leaves out what names no node, such as an input.
    template <typename Names>
    minifier::NodeSet find(const Names& names) const {
        minifier::NodeSet nodes;
        for (const std::string& name : names) {
            if (const auto found = m_positions.find(name); found != m_positions.end())
                nodes.push_back(found->second);
        }
        return minifier::toNodeSet(std::move(nodes));
    }

private:
    Model m_model;
    std::unordered_map<std::string_view, size_t> m_positions;
};

/// What the window keeps of a trial: a bit for each node of the model, and the two ends of its log.
struct TrialRecord {
    static constexpr size_t kMaxMessageSize = 2 << 10;
    static constexpr size_t kMaxLogSize = 32 << 10;

    static TrialRecord of(const minifier::Progress& progress, const NodeIndex& index);

    minifier::NodeSet nodes() const;
    void setNodes(const minifier::NodeSet& nodes);

    std::string pass;
    minifier::Outcome outcome = minifier::Outcome::Pass;
    size_t size = 0;
    /// Of the smallest failing set after this trial; 0 if there is none, or the trial was made by hand.
    size_t bestSize = 0;
    Seconds duration{};
    /// Of its failure, if it has one.
    std::string stage;
    std::string message;
    std::string log;
    bool wasLogDropped = false;
    std::vector<bool> members;
};

/// Trials in the order in which they were made. The oldest logs go once all of them outgrow a budget.
class TrialLog {
public:
    static constexpr size_t kLogBudget = 8 << 20;

    const std::vector<TrialRecord>& records() const { return m_records; }
    void add(TrialRecord record);
    void keepFirst(size_t count);

private:
    std::vector<TrialRecord> m_records;
    size_t m_logBytes = 0;
    size_t m_oldestLog = 0;
};

Json toJson(const TrialRecord& record);
/// Throws Error or Json::exception.
TrialRecord trialFromJson(const Json& json, size_t modelSize);

/// As pairs of a first position and a count, since candidates are mostly runs of nodes.
Json runsOf(const minifier::NodeSet& nodes);
/// Throws Error or Json::exception.
minifier::NodeSet nodesFromRuns(const Json& runs, size_t modelSize);

} // namespace fxsleuth::app
