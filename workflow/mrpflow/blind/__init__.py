"""The blind rehearsal: real files, with simulated answers."""
