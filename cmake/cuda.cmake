# The GPU back end. Its runtime is linked statically and opens the driver only for --device cuda, so the
# same executables run on nodes without a GPU.

# Machine code for Ampere, Ada and Hopper; the driver compiles for later cards.
set(CMAKE_CUDA_ARCHITECTURES 80-real 90 CACHE STRING "The GPUs to compile for")
# nvcc 13 knows GCC up to 15. It is given one file, which has none of the library's host code.
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER} CACHE FILEPATH "nvcc's compiler for host code")
set(CMAKE_CUDA_FLAGS_INIT "-allow-unsupported-compiler -std=c++20")
enable_language(CUDA)

add_library(oncoloom-gpu OBJECT src/compute/cuda/gpu.cpp src/compute/cuda/kernel.cu)
target_include_directories(oncoloom-gpu PRIVATE include src)
target_link_libraries(oncoloom-gpu PRIVATE CUDA::cudart_static fmt::fmt)
set_target_properties(oncoloom-gpu PROPERTIES CUDA_STANDARD 20)
# Denormals are flushed as on the CPU. Division and roots are exact to two units in the last place.
target_compile_options(oncoloom-gpu PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-ftz=true;-prec-div=false;-prec-sqrt=false>")

target_sources(oncoloom PRIVATE $<TARGET_OBJECTS:oncoloom-gpu>)
target_link_libraries(oncoloom INTERFACE $<LINK_ONLY:CUDA::cudart_static>)
