"""What a study makes of its files, shown before any fit."""
