#pragma once

namespace fxsleuth::app {

/// Weights are mapped from their file, and torch saves by truncating it, so reading one can raise SIGBUS.
/// From the first call on, such a read gives zeros. Returns an eventfd that counts those reads, and is never
/// closed.
int surviveLostPages();

} // namespace fxsleuth::app
