#pragma once

#include "core/graph/graph.h"

/// Operators that the reference, the converters and the minifier must all know by name.
namespace fxsleuth {

/// "normal" for "aten.normal_.default", and nothing for a user's operator, whose name may mean anything.
std::string_view operatorStemOf(const Node& node);

/// Any operator of PT2E or torchao, those that choose a scale included.
bool isQuantisation(const Node& node);
bool quantises(const Node& node);
bool dequantises(const Node& node);
/// It quantises and dequantises in one.
bool fakesQuantisation(const Node& node);

/// Converters mark the borders of a composite with these. Each gives its first argument, whatever the rest.
bool isCompositeMarker(std::string_view op);

/// Such an operator can reach elements of the storage that lie outside its operand.
bool readsWholeStorage(const Node& node);

} // namespace fxsleuth
