"""Why a function fails: known mistakes and symptoms."""
