fxsleuth_library(tensor SOURCES compare.cpp dtype.cpp error_statistics.cpp tensor.cpp PUBLIC fxsleuth::support)
