#pragma once

#include "core/graph/name_pool.h"
#include "core/reference/recording.h"
#include "minifier/symbol_binding.h"

namespace fxsleuth::minifier {

/// What becomes of a program's symbols in a candidate. They stay as far as its inputs can bind them, and one
/// that depends on data stays with the node that brings it in, because converters fail on exactly these.
/// The program and the recording must outlive this.
class SymbolicSizes {
public:
    SymbolicSizes(const Program& program, const Recording& recording);

    /// The value's type, with the recorded numbers.
    ValueType recordedType(const std::string& value) const;
    /// Gives the value's symbolic sizes to a type of the same shape. The strides follow that type's own.
    ValueType withSymbolsOf(const std::string& value, ValueType type) const;

    /// Takes a candidate that is typed in the whole program's symbols and still reads the numbers of dropped
    /// nodes, and makes it stand alone. The sizes of the `pinned` values are fixed. Throws CutError.
    void rebind(Program& candidate, const std::vector<std::string>& pinned, NamePool& names) const;

private:
    class Rebinder;

    const Program& m_program;
    const Recording& m_recording;
    SymbolValues m_values;
    /// The name of the node that brings each symbol in; empty for one of the inputs'.
    std::map<std::string, std::string> m_sources;
};

} // namespace fxsleuth::minifier
