#pragma once

#include "minifier/search.h"

/// The reductions. The table in search.cpp names and orders them.
namespace fxsleuth::minifier {

/// Tries the nodes that the failure names, alone and then with their surroundings.
void keepBlamedNodes(Search& search);

/// Binary Reduction (Kalhauge and Palsberg, 2019): bisects for one needed node, then for the next among the
/// rest, nearest first, until the needed ones fail alone. Exact if adding nodes never hides the failure.
void bisectForNeededNodes(Search& search);

/// Deletes ever shorter runs of nodes, as ddmin does. It assumes nothing about the answers.
void deleteChunks(Search& search);

/// Deletes nodes one at a time until none can go.
void deleteSingleNodes(Search& search);

/// Tries each of a few remaining nodes with one neighbour that was dropped. A node may fail in either of two
/// settings, such as after a convolution and its batch norm or before a convolution, and deletion finds only
/// one.
void pairWithOtherNeighbours(Search& search);

} // namespace fxsleuth::minifier
