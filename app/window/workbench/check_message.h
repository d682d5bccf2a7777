#pragma once

#include "app/window/workbench/banner.h"
#include "app/window/workbench/document.h"

namespace fxsleuth::app {

/// How far the document's check has got, or its verdict.
Banner::Message describeCheck(const Document& document, const std::string& converterName);

} // namespace fxsleuth::app
