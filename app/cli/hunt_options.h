#pragma once

#include "minifier/settings.h"

namespace fxsleuth::cli {

/// What --predicate takes, for the help.
inline constexpr const char* kPredicateChoices = "auto|convert|run|mismatch|op=NAME|emits=NAME|undelegated";

// Each reads the value of one option, and throws Error that says what the option takes.
void readPredicate(std::string_view value, minifier::PredicateSettings& predicate);
void readBudget(const std::string& value, minifier::Budget& budget);
int readCount(std::string_view option, std::string_view value);
std::pair<int, int> readWindowSize(std::string_view value);

/// The options that would do nothing under this kind of predicate.
std::vector<std::string> optionsIgnoredBy(minifier::PredicateSettings::Kind kind);

} // namespace fxsleuth::cli
