#pragma once

#include <tenspace/io/array_writer.hpp>
#include <tenspace/io/dlpack.hpp>
#include <tenspace/io/image.hpp>
#include <tenspace/io/matrix_market.hpp>
#include <tenspace/io/npy.hpp>
#include <tenspace/io/png.hpp>
#include <tenspace/io/stored_array.hpp>
