-> shelf
=== shelf ===
* [Take the jar] It is empty. -> shelf
* {false} [Never] -> shelf
* ->
    Nothing is left, and there {CHOICE_COUNT() == 0:are no|are} options.
+ {shelf > 5} -> END
- Turn {TURNS()}.
-> END
