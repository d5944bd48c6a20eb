"""The two languages that are not Python: .flow equations and .s8 assembly.

Each is parsed with lark, and is then interpreted on traced values. So `ADD r, a, b` builds the same
graph as `(a + b) % 256` does in Python.

parsing                  what the parsers share
flow_parser, flow        parse and trace a .flow file; its built-in names are in flow_library
s8_parser, assembler     parse and trace an .s8 file
instructions, microcode  what each instruction means; how it is computed from nibbles
"""
