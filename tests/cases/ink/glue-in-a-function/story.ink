No space:
{pull()}here.
=== function pull
<> {false:x}
