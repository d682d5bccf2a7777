#include "core/support/buffer.h"

#include "core/support/error.h"

namespace fxsleuth {

Buffer Buffer::slice(size_t offset, size_t length) const {
    if (offset > size() || length > size() - offset)
        throw Error("{} bytes at offset {} lie outside the {} that are there", length, offset, size());
    return {m_owner, m_bytes.subspan(offset, length)};
}

} // namespace fxsleuth
