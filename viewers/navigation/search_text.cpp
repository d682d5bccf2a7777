#include "viewers/navigation/search_text.h"

#include "core/graph/source_info.h"
#include "core/support/text.h"
#include "viewers/navigation/rich_text.h"
#include "viewers/navigation/row_list.h"

namespace fxsleuth::viewers {
namespace {

constexpr size_t kMaxShownLength = 400;

constexpr auto kExamples = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"op:conv", "operator"},
    {"op=add", "exactly that"},
    {"module:layer1", "path or class"},
    {"name:weight", "node or tensor"},
    {"shape:1,*,56,56", "* is any size"},
    {"shape:...,64", "last axis"},
    {"dtype:f16", "element type"},
    {"source:model.py", "file or code"},
    {"/^(add|mul)/", "regex"},
    {"-op:view", "leave out"},
});

struct HitText {
    QString name, kind, place, type;
};

HitText describe(const SearchResult& result, int row) {
    const Hit& hit = result.hits[row];
    std::string_view name;
    std::string_view kind;
    std::string place;
    std::string value;
    if (hit.line != nullptr) {
        name = trim(hit.line->text);
    } else if (hit.input != nullptr) {
        name = hit.input->target.empty() ? hit.input->name : hit.input->target;
        place = nameOf(hit.input->kind);
        value = hit.input->name;
    } else {
        name = hit.node->name;
        kind = shortOperatorName(hit.node->op);
        const std::vector<ModuleFrame> stack = moduleStack(*hit.owner);
        place = hit.node != hit.owner ? "in " + hit.owner->name : stack.empty() ? "" : stack.back().path;
        value = hit.node->results.empty() ? "" : hit.node->results.front();
    }
    if (hit.stage != Hit::kModel)
        place = result.haystack.stages->at(hit.stage).name;
    const bool isTyped = hit.graph != nullptr && hit.graph->types.contains(value);
    return {displayText(name.substr(0, kMaxShownLength)), displayText(kind), displayText(place),
            isTyped ? displayText(formatType(hit.graph->typeOf(value))) : ""};
}

} // namespace

QString textOfHit(const SearchResult& result, int row, const QString& separator) {
    const auto [name, kind, place, type] = describe(result, row);
    QStringList parts{name, kind, place, type};
    parts.removeAll("");
    return parts.join(separator);
}

void paintHit(QPainter& painter, QRect area, const SearchResult& result, int row) {
    const HitText text = describe(result, row);
    const bool isInStage = result.hits[row].stage != Hit::kModel;
    RowPainter first(painter, area.adjusted(0, 3, 0, -kHitHeight / 2 + 1));
    first.right(text.kind, colors().op, textFont(12), 0.55);
    first.left(text.name, colors().text, textFont(13),
               text.type.isEmpty() ? Qt::ElideRight : Qt::ElideMiddle);
    RowPainter second(painter, area.adjusted(0, kHitHeight / 2, 0, -3));
    second.right(text.type, colors().type, textFont(11), 0.6);
    second.left(text.place, isInStage ? colors().accent : colors().muted, textFont(11), Qt::ElideLeft);
}

QString searchHelp() {
    using namespace rich;
    QString html = "<p>" + muted("Words are sought everywhere. Terms narrow the search:") +
                   "</p><table cellspacing=0 style='margin-top: 6px; font-size: 12px'>";
    for (size_t i = 0; i < kExamples.size(); ++i) {
        html += "<tr><td valign=bottom style='padding: 2px 10px 1px 0; font-family: " +
                codeFont(12).families().join(", ") + "'>" +
                anchor(QString::number(i), span(kExamples[i].first, colors().accent)) +
                "</td><td valign=bottom style='padding: 2px 0'>" + muted(kExamples[i].second) + "</td></tr>";
    }
    return html + "</table><p>" + muted("Enter or F3 goes to the next hit.") + "</p>";
}

QString exampleAt(const QUrl& address) {
    return QString::fromUtf8(kExamples.at(address.toString().toUInt()).first);
}

} // namespace fxsleuth::viewers
