* One <> # tag[{two()}] -> END
=== function two
and
two
