{silent() + 1}
=== function silent
~ return
