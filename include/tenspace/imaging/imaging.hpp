#pragma once

#include <tenspace/imaging/cone_geometry.hpp>
#include <tenspace/imaging/cone_transform.hpp>
#include <tenspace/imaging/filtered_back_projection.hpp>
#include <tenspace/imaging/labelling.hpp>
#include <tenspace/imaging/orthogonal_wavelet.hpp>
#include <tenspace/imaging/phantom.hpp>
#include <tenspace/imaging/preparation.hpp>
#include <tenspace/imaging/ray_geometry.hpp>
#include <tenspace/imaging/ray_transform.hpp>
#include <tenspace/imaging/scan.hpp>
#include <tenspace/imaging/wavelet.hpp>
