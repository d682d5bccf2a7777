#pragma once

#include <string>
#include <vector>

/// Markdown that shows any text as it is.
namespace fxsleuth::minifier::markdown {

std::string code(std::string_view text);
/// Starts with a capital unless its first word is a name, and ends with a full stop. What stands between
/// backticks is code.
std::string sentence(std::string_view text);
/// A list with an item for each sentence.
std::string bullets(const std::vector<std::string>& sentences);
/// The whole text.
std::string block(std::string_view text, std::string_view language);
/// A block without the middle of a long text or the ends of long lines, since trackers limit a report's
/// length.
std::string excerpt(std::string_view text);

} // namespace fxsleuth::minifier::markdown
