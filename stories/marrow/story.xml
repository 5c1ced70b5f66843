<!-- The Marrow. Lua keeps its weight, and a table of all that you did to it. -->
<Scene name="marrow">
  <Narrative name="may">
    <Heading text="The Marrow" image="img/allotment.svg" timeout_ms="2000"/>
    <Image path="img/allotment.svg"/>
    <Func>userdata.pounds, userdata.care = 2, {}</Func>
    <Thumbnail image="img/vera.svg" location="right"/>
    <Snippet speaker="Vera" color="#5b8f5a">
      That's never a marrow. I've won the cup nineteen years running with sixty-pounders, and I wouldn't put that in a chutney.
    </Snippet>
    <Snippet cut="true">She has the next plot. It is the first thing that anyone has said to you since you moved here.</Snippet>
    <Goto next="month"/>
  </Narrative>

  <Narrative name="month">
    <Goto if="#userdata.care == 3" next="show"/>
    <Func>
      local months = {"June", "July", "August"}
      userdata.month = months[#userdata.care + 1]
    </Func>
    <Snippet>It is ${userdata.month}, and the marrow weighs ${userdata.pounds} pounds.</Snippet>
    <Choice>
      <Option text="Give it a pint of stout." next="stout"/>
      <Option text="Read to it." next="read"/>
      <Option text="Ask Vera what you are doing wrong." next="ask" if="not userdata.asked"/>
    </Choice>
  </Narrative>

  <Narrative name="stout">
    <Func>userdata.pounds = userdata.pounds * 3; table.insert(userdata.care, "stout")</Func>
    <Snippet>It swells overnight, and lies across the path in the mornings with a leaf over its face.</Snippet>
    <Goto next="month"/>
  </Narrative>

  <Narrative name="read">
    <Func>userdata.pounds = userdata.pounds + 9; table.insert(userdata.care, "Middlemarch")</Func>
    <Snippet>You read it Middlemarch. Behind the runner beans, the sound of hoeing stops until the end of the chapter.</Snippet>
    <Goto next="month"/>
  </Narrative>

  <Narrative name="ask">
    <Func>userdata.pounds = userdata.pounds * 2; userdata.asked = true; table.insert(userdata.care, "Vera")</Func>
    <Snippet speaker="Vera" color="#5b8f5a">Everything. Move over. Nineteen years, and you're the first that's asked.</Snippet>
    <Goto next="month"/>
  </Narrative>

  <Narrative name="show">
    <Heading text="The Show" timeout_ms="1500"/>
    <Snippet>Under "Method" on the entry form you put: ${table.concat(userdata.care, ", then ")}.</Snippet>
    <Snippet cut="true">Vera's weighs sixty pounds. Yours goes on the scales, and weighs ${userdata.pounds}.</Snippet>
    <Goto if="userdata.pounds > 60" next="won"/>
    <Snippet speaker="Vera" color="#5b8f5a">That's twenty years. Well, don't stand there. It takes two to get mine home, and four months to eat it. You'd better come Sundays.</Snippet>
  </Narrative>

  <Narrative name="won">
    <Snippet>The tent goes quiet. Vera walks all the way round your marrow, and raps it, and listens.</Snippet>
    <Snippet speaker="Vera" color="#5b8f5a" if="userdata.asked">I make that half mine. We'll keep the cup at my house, and you can visit it.</Snippet>
    <Snippet speaker="Vera" color="#5b8f5a" if="not userdata.asked">Keep the cup, it wants polishing weekly. But you'll come and tell me who Dorothea marries.</Snippet>
  </Narrative>
</Scene>
