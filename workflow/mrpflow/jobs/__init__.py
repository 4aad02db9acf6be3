"""One module for each rule: it reads the files, calls the stage, and writes the result."""
