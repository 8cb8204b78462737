"""Meal datasets, recommenders and their benchmarks."""
