-> hall(1)
=== hall(floor) ===
Floor {floor}.
<- door("red", -> out)
<- door("blue", -> out)
* [Wait] -> out
=== door(colour, -> next) ===
+ [The {colour} door]
    -> stairs(2) ->
    The {colour} door shuts.
    -> next
=== stairs(steps) ===
{steps == 0:
    * [Turn back] ->->
- else:
    -> stairs(steps - 1) ->
    Step {steps}.
    ->->
}
-> DONE
=== out ===
-> lift -> hall(9)
=== lift ===
->-> roof(3)
=== roof(gulls) ===
{gulls} gulls.
-> END
