"""Eating patterns: clustering people by what they eat (Akkoyunlu et al., 2018)."""
