The top of a story ends by itself, even with no option left.
* {false} Never
