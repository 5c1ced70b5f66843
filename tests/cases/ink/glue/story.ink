One <>
line.
A divert-> joins
=== joins ===
its words.
{true:
    Blocks
} <> too.
Runs   of	space {" "} fold, and{& marks|x} keep theirs.
A tag # first
<> stays with its line.
# alone
Tags above belong here. # and {1 + 1} more
\* Escapes: \{ \| \# \/\/ \-> and/* a comment */more. // gone
-> END
