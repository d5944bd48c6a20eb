"""Rounds a model to integers: to the `bits` asked for, or as little as keeps its answers.

Each feature becomes a *level*, a small unsigned integer, and each score a multiple of a *scale*.

    methods                           chooses among the rest
    bits, ranges                      the precision asked for; the range of each feature
    quantised, fidelity               the outcome; how well it follows the original
    stricter                          the same, where probabilities or margins must be kept too
    integer_forests                   trees on levels
    exact_forests, binned_forests     their levels, without and with `bits`
    integer_linear, linear_domains    linear models without `bits`; the rows that they accept
    integer_networks, network_search  networks at a given precision; the search for one
    integer_layers, ramps             a network in integers; its activations that need no table
    weight_rounding, straightening    errors that cancel; shorter tables for the last layer
    network_times, pixels             the times that steer the search; features with common ends
    misreading, rotation_counts       how approximate neurons err; that each takes one rotation
    exact_networks, grids             networks that are quantised already; finding their steps
    staircases                        their activations, where a table would be too long
    integer_neighbours                the nearest training rows
    integer_elections                 the votes of pairs of classes
"""
