"""The ways in which light scatters. Each lobe's colour includes its share of the BSDF."""
