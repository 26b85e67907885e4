"""Rasters: texels that a texture makes and filters, in passes before its kernel runs."""
