#pragma once

#include "minifier/settings.h"

/// Settings as the words of a command line.
namespace fxsleuth::minifier {

/// Whether that predicate is of no use without an operator's name.
bool namesOperator(PredicateSettings::Kind kind);

/// The options of `fxsleuth minify` that choose the same again, without those that the predicate has no use
/// for. Given the model's graph, sets of nodes take their short form.
std::vector<std::string> toArguments(const HuntSettings& settings, const Graph* graph = nullptr);

/// "minify", the model with the options that opened it, and the settings. Only `-o DIR` is left to add.
std::vector<std::string> minifyCommandLine(const Model& model, const HuntSettings& settings);
/// The same for "convert", where `-o OUT` is left to add, and for the "check" of the whole model.
std::vector<std::string> convertCommandLine(const Model& model, const HuntSettings& settings);
std::vector<std::string> checkCommandLine(const Model& model, const HuntSettings& settings);
/// The same for the "check" that tests these nodes once, as a SelectionTester does.
std::vector<std::string> checkCommandLine(const Model& model, const HuntSettings& settings,
                                          const std::vector<std::string>& nodes);

/// The options that can change a verdict. A journal stores them, so their order is part of its format.
std::vector<std::string> decidingArguments(const Model& model, const HuntSettings& settings);

} // namespace fxsleuth::minifier
