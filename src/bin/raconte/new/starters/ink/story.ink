// Two slashes start a comment. Play begins at the top, and an arrow goes to a knot.
VAR knows_password = false

A robot blocks the door. "Halt. What is the password?"
-> ask

=== ask ===
// A star is a choice that can be taken once; a plus can be taken again.
// Words in [square brackets] are shown only in the choice, and {braces} before it hold a condition.
* [Ask for a hint]
    "I am forbidden to say swordfish."
    ~ knows_password = true
    -> ask
* {knows_password} "Is it swordfish?"
    "Correct. Who told you?"
    // Try some choices here.
    -> END
+ "I'll come back later."
    -> END
