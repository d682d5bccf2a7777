fxsleuth_library(archive
    SOURCES npz.cpp pickle.cpp torch_file.cpp zip_reader.cpp zip_writer.cpp
    PUBLIC fxsleuth::tensor
    PRIVATE ZLIB::ZLIB)
