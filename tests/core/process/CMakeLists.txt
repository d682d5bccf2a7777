fxsleuth_executable(sample_worker SOURCES sample_worker.cpp LIBRARIES fxsleuth::process)
fxsleuth_test(process SOURCES command_test.cpp worker_test.cpp LIBRARIES fxsleuth::process)
add_dependencies(process_test sample_worker)
