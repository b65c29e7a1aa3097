"""The gallery of examples, and the panel that guides through one."""
