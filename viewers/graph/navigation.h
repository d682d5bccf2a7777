#pragma once

#include "viewers/graph/drawing.h"
#include "viewers/graph/graph_marks.h"
#include "viewers/graph/viewport.h"

namespace fxsleuth::viewers {

/// Which groups are open, in terms that hold for every stage of a model.
class GroupMemory {
public:
    void remember(const ModuleTree& tree, const std::set<ItemId>& open);
    /// Groups that it has not met are open if the tree's overview has them so.
    std::set<ItemId> recall(const ModuleTree& tree) const;

private:
    std::unordered_map<size_t, bool> m_isOpen;
};

/// The point of a box that stays where it is when the layout changes.
inline QPointF topOf(const QRectF& rect) {
    return {rect.center().x(), rect.top()};
}

/// Something of the model that is in view, and where on the screen the top of its box is.
struct Landmark {
    std::string origin;
    QPointF point;
};

/// The selected boxes first, then those in the middle of the view.
std::vector<Landmark> landmarksIn(const Drawing& drawing, const GraphMarks& marks, const Viewport& viewport);
/// Puts the first landmark that the drawing has back in its place.
void returnTo(const std::vector<Landmark>& landmarks, const Drawing& drawing, Viewport& viewport);

/// Opens the groups around the first item, and around further ones while that adds only a few boxes.
/// Returns the items that can then be seen.
std::vector<ItemId> openAround(const ModuleTree& tree, const std::vector<ItemId>& items,
                               std::set<ItemId>& open);

/// The nodes, inputs and outputs in an item, or the item itself.
std::vector<ItemId> leavesOf(const ModuleTree& tree, ItemId item);

/// The closed boxes that touch `area`, those nearest its centre first.
std::vector<const Scene::Box*> closedBoxesIn(const Drawing& drawing, const QRectF& area);

enum class Direction { Up, Down, Left, Right };

/// The nearest closed box along an edge, for up and down, or else to that side; kNoItem if there is none.
ItemId neighbourOf(const Drawing& drawing, ItemId item, Direction direction);

} // namespace fxsleuth::viewers
