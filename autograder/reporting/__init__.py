"""A Report in; terminal text, HTML or results.json out."""
