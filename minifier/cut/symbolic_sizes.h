#pragma once

#include "core/reference/recording.h"
#include "minifier/cut/symbol_binding.h"

namespace fxsleuth::minifier {

/// A program's symbols and symbolic types, as they were in the recorded run. The program and the recording
/// must outlive this.
class SymbolicSizes {
public:
    SymbolicSizes(const Program& program, const Recording& recording);

    /// The value's type, with the recorded numbers.
    ValueType recordedType(const std::string& value) const;
    /// Gives the value's symbolic sizes to a type of the same shape. The strides follow that type's own.
    ValueType withSymbolsOf(const std::string& value, ValueType type) const;

    const Program& program() const { return m_program; }
    const Recording& recording() const { return m_recording; }
    const SymbolValues& values() const { return m_values; }
    /// The name of the node that brings each symbol in; empty for one of the inputs'.
    const std::map<std::string, std::string>& sources() const { return m_sources; }

private:
    const Program& m_program;
    const Recording& m_recording;
    SymbolValues m_values;
    std::map<std::string, std::string> m_sources;
};

} // namespace fxsleuth::minifier
