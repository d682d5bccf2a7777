fxsleuth_library(reference
    SOURCES recording.cpp recording_file.cpp reference.cpp seeded_results.cpp
    PUBLIC fxsleuth::model)
