fxsleuth_library(reference SOURCES recording.cpp recording_file.cpp reference.cpp PUBLIC fxsleuth::model)
