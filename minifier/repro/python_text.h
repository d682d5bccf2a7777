#pragma once

#include <set>
#include <string>
#include <vector>

/// Pieces of generated Python.
namespace fxsleuth::minifier {

inline constexpr size_t kLineWidth = 110;

/// Unwinds a writer that meets something which plain PyTorch calls cannot say.
struct Inexpressible {};

/// Whole import statements. Those of the standard library come first.
struct Imports {
    std::set<std::string> standard;
    std::set<std::string> packages;

    void merge(const Imports& other);
};

/// Whether Python takes it as a variable. ASCII only: it takes few other characters, and folds some into one.
bool isPlainName(std::string_view name);

std::string numberSource(double number);
/// A string literal, with U+FFFD for bytes that are not UTF-8.
std::string stringSource(std::string_view text);
/// The same for a path or a command, whose bytes must survive.
std::string pathSource(std::string_view bytes);
/// "()", "(a,)" or "(a, b)".
std::string tupleSource(const std::vector<std::string>& items);
/// `name=value`, or `**{"name": value}` if the name is no identifier.
std::string keywordSource(std::string_view name, std::string_view value);
/// The expression for a file in the script's folder.
std::string besideScript(std::string_view fileName, Imports& imports);

/// One statement, broken after commas between brackets if it is too long. Later lines hang by `hanging`.
std::string wrapped(std::string_view statement, size_t indent, size_t hanging = 4);
/// Its statements, one on each line and in isort's order.
std::string importsSource(const std::set<std::string>& statements);

} // namespace fxsleuth::minifier
