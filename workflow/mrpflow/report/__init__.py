"""One self-contained page that presents a study."""
