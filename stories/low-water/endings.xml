<!-- Each ending sets `over`, so that the world closes the story when the visit comes back. -->
<Scenes>
  <Scene name="home">
    <Narrative name="bus">
      <Snippet>Your report says that the addressee could not be found at the address. It is praised for its length.</Snippet>
      <Snippet if="userdata.met_sea">You leave the hat on the bus. The company posts it back to you. You have moved twice since.</Snippet>
      <Snippet cut="true">
        Sallow takes up potatoes, which come out of the ground ready salted. The lifeboat is put on wheels. On still
        nights, people who live near the quay get up to look for whatever it is that has stopped.
      </Snippet>
      <Heading text="Gone Away" image="img/harbour.svg" timeout_ms="3000"/>
      <Func>userdata.over = true</Func>
    </Narrative>
  </Scene>

  <Scene name="served">
    <Narrative name="punctual">
      <Thumbnail location="right" operation="hide"/>
      <Image path="img/calm.svg"/>
      <Snippet>
        High water at Sallow is at 6.52 that evening, and measures 4.1 metres. The tables had said 6.52, and 4.1 metres.
      </Snippet>
      <Snippet>
        It has been right ever since. It comes up the wall like a lift. Nobody is splashed, and nothing is left on the
        sand for anyone to find. Children are taken to see it, and ask if they can wait in the car.
      </Snippet>
      <Snippet cut="true">
        You are made Grade Three. There is a whelk shell on your desk, and now and then you hold it to your ear, and hear
        the inside of a shell.
      </Snippet>
      <Heading text="Full Compliance" image="img/calm.svg" timeout_ms="3000"/>
      <Func>userdata.over = true</Func>
    </Narrative>
  </Scene>

  <Scene name="lied">
    <Narrative name="hopeful">
      <Thumbnail location="right" operation="hide"/>
      <Image path="img/tide.svg"/>
      <Snippet>She gets there well before you do. She has brought him eleven hundred mackerel.</Snippet>
      <Snippet>
        She waits under the hut for six hours, and goes out, and supposes that she had the time wrong. The next tide is
        a little higher, so as to see in at the window. The one after that tries the bus shelter.
      </Snippet>
      <Snippet cut="true">
        The Office puts it down to the moon. But you get the figures every Monday, and you own a map. She is going up
        Church Hill at about an inch a month, looking in all the gardens.
      </Snippet>
      <Heading text="An Inch a Month" image="img/tide.svg" timeout_ms="3000"/>
      <Func>userdata.over = true</Func>
    </Narrative>
  </Scene>

  <Scene name="told">
    <Narrative name="gale">
      <Thumbnail location="right" operation="hide"/>
      <Image path="img/gale.svg"/>
      <Snippet cut="true">
        She gives you an hour's start. It blows for three days, and takes the telephone box, the end of the quay and the
        roof of the Methodists. It does not lay a drop on the hut.
      </Snippet>
      <Image path="img/tide.svg"/>
      <Snippet>
        On the fourth evening you go down with a pencil to assess the damage, and there is the chair, and your feet hurt.
        The water comes up to the step and stays there. It seems rude not to say anything, so you tell it about the bus.
      </Snippet>
      <Snippet cut="true">
        The post was never advertised and you have never applied. The hat has shrunk to fit. Up the lane, Enid Marl
        draws her curtains when she sees you go by, and you sometimes think that there was one more person to be told something.
      </Snippet>
      <Heading text="Acting Tide Watcher" image="img/tide.svg" timeout_ms="3000"/>
      <Func>userdata.over = true</Func>
    </Narrative>
  </Scene>

  <Scene name="together">
    <Narrative name="walk">
      <Image path="img/fog.svg"/>
      <Snippet cut="true">She crosses the plank without looking at it. In the fog she has no use for the shell.</Snippet>
      <Image path="img/pool.svg"/>
      <Thumbnail image="img/sea.svg" location="right"/>
      <Snippet speaker="Enid" color="#c9704f">I thought you'd be bigger.</Snippet>
      <Snippet speaker="Sea" color="#3f9fa8">You're Enid. You've done your hair the way he doesn't notice.</Snippet>
      <Snippet speaker="Enid" color="#c9704f">
        He's dead, love. It was the Thursday, in his sleep. It was nothing to do with any hat. I should have come down
        and said, and I didn't, because I wanted to have one thing of his before you did.
      </Snippet>
      <Snippet cut="true">The water goes so still that you can see all the way down. There are whales in it, not moving.</Snippet>
      <Choice>
        <Option text="Give Enid the hat, and go and inspect something." next="away"/>
        <Option text="Stay, and hold the wool." next="stay"/>
      </Choice>
    </Narrative>
    <Narrative name="away">
      <Snippet>
        You inspect a rock for two hours. It is in order. Once, behind you, somebody does his cough, and somebody else says
        no, longer, and does it properly.
      </Snippet>
      <Goto next="back"/>
    </Narrative>
    <Narrative name="stay">
      <Snippet>
        You hold it for two hours. Enid has his mornings and the sea has his evenings, and they go through the fifty-one
        years in order, fitting the halves together. It turns out that he had been having two suppers.
      </Snippet>
      <Goto next="back"/>
    </Narrative>
    <Narrative name="back">
      <Snippet speaker="Enid" color="#c9704f">Well, you can't stop out here. There's boats lying about all over.</Snippet>
      <Snippet speaker="Sea" color="#3f9fa8">There won't be anybody in the chair.</Snippet>
      <Snippet speaker="Enid" color="#c9704f" cut="true">I can't do Tuesdays.</Snippet>
      <Thumbnail location="left" operation="hide"/>
      <Thumbnail location="right" operation="hide"/>
      <Image path="img/tide.svg"/>
      <Snippet>
        The tide comes in at Sallow at the pace of a woman of seventy-four, one step behind her all the way, and does not
        wet her shoes. One by one the boats sit up.
      </Snippet>
      <Snippet cut="true">
        You help to turn the bench round. In the spring a man comes to take six feet off the churchyard yew, on the
        seaward side; and while he is there he offers to do something about her gate, and is shown the road.
      </Snippet>
      <Heading text="High Water" image="img/tide.svg" timeout_ms="3000"/>
      <Func>userdata.over = true</Func>
    </Narrative>
  </Scene>
</Scenes>
