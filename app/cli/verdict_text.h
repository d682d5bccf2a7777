#pragma once

#include "app/cli/options.h"
#include "minifier/numerics/diagnosis.h"

namespace fxsleuth::cli {

/// The summary, then what else is known: each output's error, the rest of the message, the end of the log.
void printVerdict(const Verdict& verdict);

/// A row for each node, then what they add up to.
void printDiagnosis(const minifier::Diagnosis& diagnosis);

/// One converter's line of `check -c all`.
struct TableRow {
    Verdict verdict;
    /// Why there is no verdict, if there is none.
    std::string error;
};

void printRow(const TableRow& row);

/// After the default converter found nothing: the others that are installed. Empty after any other.
std::vector<std::string> otherConverters(const Options& options);
/// Names them, with the command that tries them.
void printOtherConverters(const Options& options);

} // namespace fxsleuth::cli
