#include "viewers/stages/stage_content.h"

#include "core/artifact/kernels.h"
#include "core/support/error.h"
#include "viewers/stages/graph_diff.h"

namespace fxsleuth::viewers {
namespace {

Stage asDrawn(const Stage& stage) {
    const bool hasDelegates = std::ranges::any_of(stage.graph->nodes, isDelegateCall);
    return {.graph = hasDelegates ? std::make_shared<const Graph>(unfoldStage(*stage.graph)) : stage.graph,
            .note = stage.note};
}

const Stage& baselineOf(const ContentRequest& request) {
    return request.equalsBaseline ? *request.stage : *request.baseline;
}

bool isFallback(const Tints& tints, const std::string& node) {
    const auto found = tints.find(node);
    return found != tints.end() && found->second.kind == Tint::Kind::Fallback;
}

void prepareGraph(const ContentRequest& request, StageContent& content, const std::stop_token& stop) {
    if (request.baseline) {
        GraphDiff diff = diffGraphs(asDrawn(baselineOf(request)), asDrawn(*request.stage));
        throwIfCancelled(stop);
        content.tree = std::make_shared<const ModuleTree>(
            std::make_shared<const Graph>(std::move(diff.merged)), &request.model->graph());
        content.tints = std::move(diff.tints);
        content.tints.insert(content.delegation.ofNodes.begin(), content.delegation.ofNodes.end());
        content.changes = diff.counts;
        for (std::string& node : diff.changed)
            content.stops.push_back({.node = std::move(node)});
        return;
    }
    content.tree = request.isModel ? request.model
                                   : std::make_shared<const ModuleTree>(asDrawn(*request.stage).graph,
                                                                        &request.model->graph());
    content.tints = content.delegation.ofNodes;
    for (const Node& node : content.tree->graph().nodes) {
        if (isFallback(content.tints, node.name))
            content.stops.push_back({.node = node.name});
    }
}

/// A rewritten line takes two rows, the earlier first.
Listing interleave(std::vector<Line> before, std::vector<Line> after, std::vector<DiffEntry> entries) {
    Listing listing{.isDiff = true};
    for (DiffEntry& entry : entries) {
        if (entry.change && entry.before != kNoLine) {
            listing.lines.push_back(std::move(before[entry.before]));
            listing.styles.push_back({.change = entry.change, .stressed = std::move(entry.stressedBefore)});
        }
        if (entry.after != kNoLine) {
            listing.lines.push_back(std::move(after[entry.after]));
            listing.styles.push_back({.number = entry.after + 1,
                                      .change = entry.change,
                                      .stressed = std::move(entry.stressedAfter)});
        }
    }
    return listing;
}

void markDelegation(Listing& listing, const Tints& tints) {
    std::optional<Tint> current;
    for (size_t row = 0; row < listing.lines.size(); ++row) {
        const Line& line = listing.lines[row];
        if (listing.styles[row].isEarlier())
            continue;
        // An indented line is in the body of the operator above it.
        if (!line.text.starts_with("  ")) {
            const auto found = tints.find(line.node);
            current = found != tints.end() ? std::optional(found->second) : std::nullopt;
        }
        listing.styles[row].delegation = current;
    }
}

std::vector<Stop> stopsIn(const Listing& listing) {
    std::vector<Stop> stops;
    for (int row = 0; row < std::ssize(listing.styles); ++row) {
        const RowStyle& style = listing.styles[row];
        if (listing.isDiff ? !style.change : style.delegation != Tint{.kind = Tint::Kind::Fallback})
            continue;
        const bool goesOn = listing.isDiff || listing.lines[row].text.starts_with("  ");
        if (goesOn && !stops.empty() && stops.back().lastRow == row - 1)
            stops.back().lastRow = row;
        else
            stops.push_back({.firstRow = row, .lastRow = row});
    }
    // Hundreds of constants can come before the first operator that changed.
    const auto hasNoOperator = [&](const Stop& stop) {
        return std::all_of(listing.lines.begin() + stop.firstRow, listing.lines.begin() + stop.lastRow + 1,
                           [](const Line& line) { return line.node.empty(); });
    };
    if (!std::ranges::all_of(stops, hasNoOperator))
        std::erase_if(stops, hasNoOperator);
    return stops;
}

void prepareText(const ContentRequest& request, StageContent& content, const std::stop_token& stop) {
    std::vector<Line> lines = listingOf(*request.stage);
    throwIfCancelled(stop);
    if (request.baseline) {
        std::vector<Line> earlier = listingOf(baselineOf(request));
        throwIfCancelled(stop);
        LineDiff diff = diffLines(earlier, lines);
        content.changes = diff.counts;
        content.listing = interleave(std::move(earlier), std::move(lines), std::move(diff.entries));
    } else {
        content.listing = plainListing(std::move(lines));
    }
    // A line in a delegate names the delegate's call, which is not what the user means to pick.
    if (content.delegation.ofNodes.empty())
        content.listing.graph = request.stage->graph;
    content.listing.stage = labelOf(*request.stage);
    markDelegation(content.listing, content.delegation.ofNodes);
    content.stops = stopsIn(content.listing);
}

} // namespace

StageContent prepareContent(const ContentRequest& request, const std::stop_token& stop) {
    StageContent content;
    if (request.stage->graph)
        content.delegation = delegationOf(*request.stage->graph);
    if (request.givesGraph())
        prepareGraph(request, content, stop);
    else
        prepareText(request, content, stop);
    return content;
}

} // namespace fxsleuth::viewers
