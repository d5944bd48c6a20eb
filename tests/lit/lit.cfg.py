"""Loaded by the site configuration that CMake writes: run `lit build/lit`."""

import os

import lit.formats

config.name = "lutsmith"
config.suffixes = [".mlir"]
config.test_format = lit.formats.ShTest()
config.test_source_root = os.path.dirname(__file__)
config.environment["PATH"] = os.pathsep.join([*config.tool_directories, os.environ["PATH"]])
