#pragma once

class QLabel;

namespace fxsleuth::viewers {

/// From now on, a one-line label that has too little room ends in an ellipsis. Its text stays whole.
void elideWhenShort(QLabel& label);

} // namespace fxsleuth::viewers
