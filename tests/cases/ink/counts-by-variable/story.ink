// Such a divert counts its target even from within, and never the knot around it.
VAR back = -> hall.stairs
-> back
=== hall ===
-> END
= stairs
Hall {hall}, stairs {stairs}.
{stairs < 2: -> back}
{stairs < 3: -> lift ->}
-> END
=== lift ===
->-> hall.stairs
