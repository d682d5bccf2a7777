fxsleuth_library(tensor SOURCES compare.cpp dtype.cpp tensor.cpp PUBLIC fxsleuth::support)
