"""How the linker keeps its state in the store."""
