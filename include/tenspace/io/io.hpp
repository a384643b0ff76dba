#pragma once

#include <tenspace/io/dlpack.hpp>
#include <tenspace/io/image.hpp>
#include <tenspace/io/matrix_market.hpp>
#include <tenspace/io/npy.hpp>
#include <tenspace/io/png.hpp>
