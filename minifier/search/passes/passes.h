#pragma once

#include "minifier/search/search.h"

/// The reductions. The tables in search.cpp name and order them.
namespace fxsleuth::minifier {

/// Enough for the patterns that converters fuse, such as convolution, normalisation and activation.
inline constexpr size_t kContextHops = 2;

/// Tries each hint, alone and then with its surroundings.
void keepBlamedNodes(Search& search);

/// Tries each of several methods alone, and then the others without each.
void keepOneMethod(Search& search);

/// Tries the first node of each kind with its neighbours. In a stack of like layers, that is about one layer.
void keepOneOfEachKind(Search& search);

/// Binary Reduction (Kalhauge and Palsberg, 2019): bisects for one needed node, then for the next among the
/// rest, nearest first, until the needed ones fail alone. Exact if adding nodes never hides the failure.
void bisectForNeededNodes(Search& search);

/// Deletes ever shorter runs of nodes, as ddmin does. It assumes nothing about the answers.
void deleteChunks(Search& search);

/// Deletes nodes one at a time until none can go.
void deleteSingleNodes(Search& search);

/// Tries the blamed or rare one of a few remaining nodes with one neighbour that was dropped. A node may fail
/// in either of two settings, such as after a convolution and its batch norm or before a convolution, and
/// deletion finds only one.
void pairWithOtherNeighbours(Search& search);

/// Cuts off as much of the end, and then of the start, as a few bisections find.
void trimEnds(Search& search);

} // namespace fxsleuth::minifier
