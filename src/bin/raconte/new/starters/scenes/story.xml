<!-- A scene holds narratives, and play starts at the first. This is a comment. -->
<Scene name="hilltop">
  <Narrative name="evening">
    <Heading text="The Night Sky" timeout_ms="1500"/>
    <!-- The background. A browser draws it; a terminal only names it. -->
    <Image path="night.svg"/>
    <!-- Func runs Lua. Whatever it puts in userdata is remembered. -->
    <Func>userdata.coins = 3</Func>
    <!-- A snippet is one box of text. ${...} puts in a value. -->
    <Snippet>You climb the hill with ${userdata.coins} coins in your pocket.</Snippet>
    <Snippet speaker="Astronomer" color="teal">Two coins to see the moon.</Snippet>
    <Choice>
      <!-- An option shows only when its `if` holds. Without `next`, play goes on below. -->
      <Option text="Pay." next="telescope" if="userdata.coins >= 2"/>
      <Option text="Look up for nothing."/>
    </Choice>
    <Snippet speaker="Astronomer" color="teal">I wish people wouldn't do that.</Snippet>
  </Narrative>

  <Narrative name="telescope">
    <Func>userdata.coins = userdata.coins - 2</Func>
    <Snippet>Somebody on the moon is looking back, and holding out a hand. You have ${userdata.coins} coin left.</Snippet>
    <!-- The story ends when a narrative runs out. Try another Choice here. -->
  </Narrative>
</Scene>
