# title: The Witness

// Whatever you say in the flat, the parrot keeps.
LIST heard = oops, nobody_will_know, good_boy, miss_her
LIST vase = (whole), broken, glued
VAR day = 0

Mrs Adeyemi's note is under the salt. <i>Back Thursday. Water the fern. Feed Bishop. He does not talk, so please do not trouble him to.</i>
Bishop is a grey parrot with the face of a man reading your bank statement.
-> visit

=== visit ===
~ day++
{day > 3: -> thursday}
{Monday. The flat smells of polish.|Tuesday. The fern has moved an inch towards the door.|Wednesday. You have begun to wipe your feet twice.}
<- chores
<- prying
+ [Lock up and go]
    -> leaving ->
    -> visit

=== chores ===
* (watered) [Water the fern]
    The can is heavier than it looks, and your elbow finds the blue vase.
    ~ vase = broken
    ~ say(oops, "Oh no. Oh no no no,")
* {vase == broken} [Glue the vase]
    It takes two hours. There is one piece over, which you put in your sock.
    ~ vase = glued
    ~ say(nobody_will_know, "Nobody will ever know,")
* [Feed Bishop by hand]
    He takes the grape as if serving a summons.
    ~ say(good_boy, "Who's a handsome man?")
- -> leaving ->
-> visit

=== prying ===
* {day > 1} [Sit in her chair]
    From here you can see your own kitchen window, and the mug you always leave on the sill. She waves at you from this chair. You had thought she was cleaning the glass.
    ~ say(miss_her, "It's too quiet without her,")
    -> leaving ->
    -> visit

=== leaving ===
As you go, Bishop <>
{LIST_COUNT(heard):
- 0: is facing the wall.
- 1: tilts his head, like someone changing a tape.
- else: is moving his beak, very slightly, in rehearsal.
}
->->

=== thursday ===
Mrs Adeyemi sets down her case and looks at {chores.watered: the fern, which is thriving|the fern, which has died facing the tap}.
{vase == broken: Then she looks at the dustpan.}
"Was he any trouble?"
* "None at all."
* (confessed) {vase != whole} "I broke your vase."
- Bishop clears his throat. It is your throat.
{not heard: He holds the silence for some time. It is an exact copy of yours.}
{heard ? oops: "Oh no," he says. "Oh no no no." He does the vase, too.}
{heard ? nobody_will_know: "Nobody," he adds warmly, "will ever know."}
{heard ? good_boy: "Who's a handsome man?" he asks, and lets the question hang.}
{
- heard ? miss_her:
    Then, in a smaller voice than you knew you had: "It's too quiet without her."
    Mrs Adeyemi takes a long time over her gloves. "He does not talk," she says. "Sit down. I will put the kettle on."
    -> END
- confessed:
    "It was my husband's mother's," she says. "I have been leaving it beside that fern for eleven years. Take some plums."
    -> END
- else:
    "Thank you," says Mrs Adeyemi, and holds out her hand for the key. Through the wall, that night, you hear yourself being gone over again.
    -> END
}

=== function say(what, words) ===
~ heard += what
"{words}" you say, to an empty room.
