<Scene name="orchard">
  <Narrative name="gate">
    <Image path="orchard.png"/>
    <Thumbnail image="ida.png" location="right"/>
    <Func>userdata.basket = { weight = 2.0, ["[1]"] = "odd key" }</Func>
    <Goto next="trees"/>
  </Narrative>
  <Narrative name="trees">
    <Func>table.insert(userdata.basket, math.random(1000))</Func>
    <Snippet speaker="Ida">The basket holds ${table.concat(userdata.basket, ", ")}.</Snippet>
    <Choice>
      <Option text="Pick another plum" next="trees"/>
      <Option text="Go home with ${#userdata.basket}"/>
    </Choice>
    <Snippet>It weighs ${userdata.basket.weight}, with an ${userdata.basket["[1]"]}.</Snippet>
  </Narrative>
</Scene>
