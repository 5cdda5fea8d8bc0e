"""JSON: the streaming reader and writer, and the functions that serialize values through them."""
