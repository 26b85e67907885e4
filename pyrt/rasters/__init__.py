"""Textures held as texels, so that a filter can see their neighbours."""
