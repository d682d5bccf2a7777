# Each folder depends only on those above it.
add_subdirectory(support)
add_subdirectory(tensor)
add_subdirectory(graph)
add_subdirectory(archive)
add_subdirectory(pt2)
add_subdirectory(process)
add_subdirectory(model)
add_subdirectory(reference)
add_subdirectory(artifact)
add_subdirectory(converter)

# These link LibTorch, which only fxsleuth-worker loads.
add_subdirectory(torch)
add_subdirectory(builtin)
add_subdirectory(worker)
