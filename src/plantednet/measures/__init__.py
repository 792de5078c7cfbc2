"""Network in, numbers out. docs/measures.md gives the definitions."""
