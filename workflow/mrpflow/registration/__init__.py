"""Plans fixed in advance, and reruns compared with what was recorded."""
