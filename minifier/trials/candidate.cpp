#include "minifier/trials/candidate.h"

#include "minifier/trials/digest.h"

namespace fxsleuth::minifier {

Candidate::Candidate(const Model& model) : m_model(model) {
    for (const Model& method : model.allMethods()) {
        m_key += digestOf(mapFile(method.path()).bytes());
        m_size += method.graph().nodes.size();
    }
}

const Model& Candidate::model() const {
    if (!m_model)
        m_model = m_make();
    return *m_model;
}

} // namespace fxsleuth::minifier
