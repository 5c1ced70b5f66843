<!-- Low Water begins here, and goes on in sallow.tagd. -->
<Scene name="arrival">
  <Narrative name="bus">
    <Image path="img/quay.svg"/>
    <Heading text="Low Water" image="img/quay.svg" timeout_ms="2500"/>
    <Snippet>On the third of October the tide went out at Sallow, as advertised, at ten past four.</Snippet>
    <Snippet cut="true">That was nine days ago.</Snippet>
    <Snippet>
      The Office of Tides has written twice. Now it has sent you, an Assistant Inspector (Grade Four), with a Notice to
      Return, a cheese sandwich and the bus fare both ways.
    </Snippet>
    <Thumbnail image="img/enid.svg" location="left"/>
    <Snippet cut="true">
      One person is out of doors. She has dragged a municipal bench round, bolts and all, so that it faces away from the
      harbour, and she is knitting on it.
    </Snippet>
    <Snippet speaker="Enid" color="#c9704f">You'll be the government.</Snippet>
    <Choice>
      <Option text="&quot;Only a small part of it.&quot;" next="modest"/>
      <Option text="&quot;I am here about the sea.&quot;" next="official"/>
    </Choice>
  </Narrative>

  <Narrative name="modest">
    <Snippet speaker="Enid" color="#c9704f">So I see. They might have sent a part with boots.</Snippet>
    <Goto next="ashore"/>
  </Narrative>

  <Narrative name="official">
    <Snippet speaker="Enid" color="#c9704f">You've just missed her.</Snippet>
    <Goto next="ashore"/>
  </Narrative>

  <Narrative name="ashore">
    <Snippet speaker="Enid" color="#c9704f" cut="true">
      Enid Marl. Mrs. If you do find her, you needn't say I asked after her, because I haven't.
    </Snippet>
    <Thumbnail location="left" operation="hide"/>
    <Goto next="sallow.tagd#shelter"/>
  </Narrative>
</Scene>
