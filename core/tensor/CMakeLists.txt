fxsleuth_library(tensor
    SOURCES allowances.cpp compare.cpp dtype.cpp encoding.cpp error_statistics.cpp tensor.cpp
    PUBLIC fxsleuth::support)
