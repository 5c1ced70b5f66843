EXTERNAL chime(times, tune)
EXTERNAL hour()
~ chime(hour() - 9, "Oranges")
It is {hour()}.
=== function hour
~ return 12
