"""Plain torch programs, one file for each library. `catalog` describes their form."""
